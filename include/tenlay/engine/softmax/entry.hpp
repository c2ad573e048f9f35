// The entry of the int8 softmax.
#pragma once

#include "tenlay/core/spec/softmax.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/kernels/softmax/contract.hpp"

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/softmax/table.hpp"
#endif

namespace tenlay::detail {

/// @pre the views are sound, have the same sizes and are not empty.
TENLAY_ENTRY void run_softmax(const softmax_kernel& kernel, const softmax_constants& constants, int axis,
                              const any_const_view& input, const any_view& output, const executor& threads) noexcept;

inline namespace TENLAY_ISA_KEY {

/// Header-only, the other kind's kernels are not linked.
template <softmax_kind Kind>
TENLAY_TARGET_CONSTEXPR const softmax_kernel& choose_softmax() noexcept {
#ifdef TENLAY_SEPARATE_KERNELS
  return choose(softmax_kernels(), Kind);
#else
  return choose(list_of<softmax_table, Kind>, Kind);
#endif
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
