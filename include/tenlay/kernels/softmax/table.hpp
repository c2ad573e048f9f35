#pragma once

#include "tenlay/kernels/lanes/tiers.hpp"
#include "tenlay/kernels/softmax/contract.hpp"

#define TENLAY_LANE_KERNELS "tenlay/kernels/softmax/generic.inl"
#include "tenlay/kernels/lanes/each_tier.inl"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr softmax_kernel softmax_table[] = {TENLAY_ROWS_OF(softmax_plain), TENLAY_ROWS_OF(softmax_logarithm)};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<softmax_kernel> softmax_kernels() noexcept {
  return list_of<softmax_table>;
}

}  // namespace tenlay::detail
