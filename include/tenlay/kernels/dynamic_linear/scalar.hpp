#pragma once

#include "tenlay/kernels/dynamic_linear/scalar_rows.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

template <weight_kind Kind>
std::int32_t run_sum(const std::byte* a, const std::byte* b) noexcept {
  auto sum = read<std::int32_t>(a + run_depth(Kind));
  for (index_t i = 0; i < weight_run_bytes(Kind); ++i) {
    const int weights = read<std::uint8_t>(b + i);
    if constexpr (bits_of(Kind) == 4) {
      const std::byte* const inputs = a + i / 4 * 8 + i % 4;
      sum += read<std::int8_t>(inputs) * (weights & 15) + read<std::int8_t>(inputs + 4) * (weights >> 4);
    } else {
      sum += read<std::int8_t>(a + i) * weights;
    }
  }
  return sum;
}

/// A panel is one column, and a tile is one row.
template <weight_kind Kind>
void multiply_quantized(const dynamic_block& block) noexcept {
  const std::byte* a = block.a;
  for (index_t r = 0; r < block.rows; ++r) {
    const std::byte* b = block.b;
    float sum = block.scalings[r].zero_point * read<float>(block.header);
    for (index_t group = 0; group < block.groups; ++group) {
      for (index_t run = 0; run < block.group_runs; ++run, a += run_bytes(Kind), b += weight_run_bytes(Kind)) {
        const auto ending = read<run_ending>(a + run_depth(Kind));
        sum += static_cast<float>(run_sum<Kind>(a, b)) * ending.scale * read<float>(block.scales + group);
        if (block.offsets != nullptr)
          sum += static_cast<float>(ending.correction) * ending.scale * read<float>(block.offsets + group);
      }
    }
    block.out[r * block.out_stride] =
        clamped_float(block.scalings[r].scale * sum + read<float>(block.header + 1), block.clamp.low, block.clamp.high);
  }
}

inline constexpr dynamic_kernel linear_8da4w{
    "linear_8da4w_scalar", isa::scalar, weight_kind::int4, 1, 1, multiply_quantized<weight_kind::int4>, row_steps};
inline constexpr dynamic_kernel linear_8da4w_short{"linear_8da4w_short_scalar",
                                                   isa::scalar,
                                                   weight_kind::short_int4,
                                                   1,
                                                   1,
                                                   multiply_quantized<weight_kind::short_int4>,
                                                   row_steps};
inline constexpr dynamic_kernel linear_8da8w{
    "linear_8da8w_scalar", isa::scalar, weight_kind::int8, 1, 1, multiply_quantized<weight_kind::int8>, row_steps};

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
