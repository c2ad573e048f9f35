#pragma once

#include "tenlay/kernels/lanes/tiers.hpp"
#include "tenlay/kernels/resize/contract.hpp"

#define TENLAY_LANE_KERNELS "tenlay/kernels/resize/generic.inl"
#include "tenlay/kernels/lanes/each_tier.inl"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr resize_kernel resize_table[] = {TENLAY_ROWS_OF(resize_blend)};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<resize_kernel> resize_kernels() noexcept {
  return list_of<resize_table>;
}

}  // namespace tenlay::detail
