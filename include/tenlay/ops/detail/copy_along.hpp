#pragma once

#include "tenlay/ops/copy.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// A copy with no test for overlap, which for a part of a view can fail where that for the whole did not.
inline void copy_along(const copy_axis* axes, int count, index_t element, const void* src, void* dst,
                       const executor& threads) noexcept {
  copy_nest nest;
  plan_copy(count > 0 ? axes : nullptr, count, element, transpose_kernels(), nest);
  run_copy(nest, src, dst, threads);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
