#pragma once

#include "tenlay/kernels/lanes/tiers.hpp"
#include "tenlay/kernels/layer_norm/contract.hpp"

#define TENLAY_LANE_KERNELS "tenlay/kernels/layer_norm/generic.inl"
#include "tenlay/kernels/lanes/each_tier.inl"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr layer_norm_kernel layer_norm_table[] = {TENLAY_ROWS_OF(layer_norm_standard)};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<layer_norm_kernel> layer_norm_kernels() noexcept {
  return list_of<layer_norm_table>;
}

}  // namespace tenlay::detail
