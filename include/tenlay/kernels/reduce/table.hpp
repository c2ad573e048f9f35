#pragma once

#include "tenlay/kernels/lanes/tiers.hpp"
#include "tenlay/kernels/reduce/contract.hpp"

#define TENLAY_LANE_KERNELS "tenlay/kernels/reduce/generic.inl"
#include "tenlay/kernels/lanes/each_tier.inl"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr reduce_kernel reduce_table[] = {TENLAY_ROWS_OF(reduce_sum), TENLAY_ROWS_OF(reduce_largest),
                                                 TENLAY_ROWS_OF(reduce_position)};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<reduce_kernel> reduce_kernels() noexcept {
  return list_of<reduce_table>;
}

}  // namespace tenlay::detail
