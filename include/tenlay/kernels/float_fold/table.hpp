#pragma once

#include "tenlay/kernels/float_fold/contract.hpp"
#include "tenlay/kernels/floats/tiers.hpp"

#define TENLAY_LANE_KERNELS "tenlay/kernels/float_fold/generic.inl"
#include "tenlay/kernels/floats/each_tier.inl"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr float_fold_kernel float_fold_table[] = {TENLAY_FLOAT_ROWS_OF(fold_f32)};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<float_fold_kernel> float_fold_kernels() noexcept {
  return list_of<float_fold_table>;
}

}  // namespace tenlay::detail
