// From float weights to those that `linear_8da4w` and `linear_8da8w` take.
#pragma once

#include "tenlay/engine/dynamic_linear/entry.hpp"

namespace tenlay {
namespace detail {
inline namespace TENLAY_ISA_KEY {

/// The largest magnitude in part of a row, as its bits: those of a NaN or an infinity are the highest.
inline std::int32_t peak_bits(const matrix<const void>& weights, index_t row, index_t first, index_t count) noexcept {
  std::int32_t peak = 0;
  for (index_t k = first; k < first + count; ++k) {
    peak = larger(peak, magnitude_bits(float_at(weights, row, k)));
  }
  return peak;
}

inline status check_weight_quantization(weight_kind kind, const any_const_view& source, const any_view& weights,
                                        const any_view& scales) noexcept {
  TENLAY_TRY(check_floats(source).about("source"));
  TENLAY_TRY(check_rank(source.rank(), 2).about("source"));
  TENLAY_TRY(check_quantized_weights(kind, weights, scales));
  if (kind == weight_kind::int4) TENLAY_TRY(check_group(source.size(1), scales.size(1)));
  TENLAY_TRY(check_shape(weights.sizes(), {source.size(0), source.size(1) / (8 / bits_of(kind))}).about("weights"));
  TENLAY_TRY(check_separate(source, weights).about("weights"));
  TENLAY_TRY(check_separate(source, scales).about("scales"));
  TENLAY_TRY(check_separate(weights, scales).about("scales"));
  for (index_t row = 0; row < source.size(0); ++row) {
    if (peak_bits(matrix_of(source), row, 0, source.size(1)) < infinity_bits) continue;
    return status(errc::invalid_argument, "has a NaN or an infinity").about("source").at_channel(row);
  }
  return {};
}

/// The scale that puts the peak at `level`. It is normal, and 1 where all are zero.
inline float scale_for(std::int32_t peak, float level) noexcept {
  return peak == 0 ? 1 : larger(quotient(bit_cast<float>(peak), level), 0x1p-126F);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Makes the weights and scales of a `linear_8da4w` from f32 or bf16 of sizes out,in. The sizes of `scales` set the
/// group. Its scale is its largest magnitude over 7.5, as a bf16, and weights round to nearest even within -8 to 7.
inline status quantize_weights_int4(const any_const_view& source, const any_view& nibbles,
                                    const any_view& scales) noexcept {
  using namespace detail;
  TENLAY_TRY(check_weight_quantization(weight_kind::int4, source, nibbles, scales));
  const matrix<const void> from = matrix_of(source);
  const matrix<void> bytes = matrix_of(nibbles);
  const matrix<void> scales_out = matrix_of(scales);
  const index_t length = source.size(1) / scales.size(1);
  for (index_t row = 0; row < source.size(0); ++row) {
    for (index_t group = 0; group < scales.size(1); ++group) {
      const bf16 scale(scale_for(peak_bits(from, row, group * length, length), 7.5F));
      *element_at<bf16>(scales_out, row, group) = scale;
      const auto nibble = [&](index_t k) {
        return 8 + round_to_even(clamped(quotient(float_at(from, row, k), static_cast<float>(scale)), -8.0F, 7.0F));
      };
      for (index_t k = group * length; k < (group + 1) * length; k += 2) {
        *element_at<std::uint8_t>(bytes, row, k / 2) = static_cast<std::uint8_t>(nibble(k) + 16 * nibble(k + 1));
      }
    }
  }
  return {};
}

/// The same for a `linear_8da8w`. A row's scale is its largest magnitude over 127.
inline status quantize_weights_int8(const any_const_view& source, const any_view& weights,
                                    const any_view& scales) noexcept {
  using namespace detail;
  TENLAY_TRY(check_weight_quantization(weight_kind::int8, source, weights, scales));
  const matrix<const void> from = matrix_of(source);
  const matrix<void> bytes = matrix_of(weights);
  for (index_t row = 0; row < source.size(0); ++row) {
    const float scale = scale_for(peak_bits(from, row, 0, source.size(1)), 127);
    *element_at<float>(scale_matrix(scales), row, 0) = scale;
    for (index_t k = 0; k < source.size(1); ++k) {
      *element_at<std::int8_t>(bytes, row, k) =
          static_cast<std::int8_t>(round_to_even(clamped(quotient(float_at(from, row, k), scale), -127.0F, 127.0F)));
    }
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/dynamic_linear/run.hpp"
#endif
