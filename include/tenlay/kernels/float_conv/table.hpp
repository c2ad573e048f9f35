#pragma once

#include "tenlay/kernels/float_conv/contract.hpp"
#include "tenlay/kernels/floats/tiers.hpp"

#define TENLAY_LANE_KERNELS "tenlay/kernels/float_conv/generic.inl"
#include "tenlay/kernels/floats/each_tier.inl"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr float_conv_kernel float_conv_table[] = {
    TENLAY_FLOAT_ROWS_OF(conv_f32), TENLAY_FLOAT_ROWS_OF(conv_f32_by_bf16), TENLAY_FLOAT_ROWS_OF(conv_f32_by_f16)};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<float_conv_kernel> float_conv_kernels() noexcept {
  return list_of<float_conv_table>;
}

}  // namespace tenlay::detail
