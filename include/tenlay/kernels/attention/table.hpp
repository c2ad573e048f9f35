#pragma once

#include "tenlay/kernels/attention/contract.hpp"
#include "tenlay/kernels/floats/tiers.hpp"

#define TENLAY_LANE_KERNELS "tenlay/kernels/attention/generic.inl"
#include "tenlay/kernels/floats/each_tier.inl"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr attention_kernel attention_table[] = {TENLAY_FLOAT_ROWS_OF(attend_f32)};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<attention_kernel> attention_kernels() noexcept {
  return list_of<attention_table>;
}

}  // namespace tenlay::detail
