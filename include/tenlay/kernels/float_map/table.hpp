#pragma once

#include "tenlay/kernels/float_map/contract.hpp"
#include "tenlay/kernels/floats/tiers.hpp"

#define TENLAY_LANE_KERNELS "tenlay/kernels/float_map/generic.inl"
#include "tenlay/kernels/floats/each_tier.inl"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr float_map_kernel float_map_table[] = {TENLAY_FLOAT_ROWS_OF(map_f32)};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<float_map_kernel> float_map_kernels() noexcept {
  return list_of<float_map_table>;
}

}  // namespace tenlay::detail
