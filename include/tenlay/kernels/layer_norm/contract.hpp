// The contract of kernels that normalize a line of int8 values.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/spec/layer_norm.hpp"
#include "tenlay/cpu/detail/dispatch.hpp"
#include "tenlay/kernels/lanes/line.hpp"

namespace tenlay::detail {

enum class layer_norm_kind : std::uint8_t { standard };

/// A float for each position in a line, side by side. Null stands for ones, and for zeros.
struct line_affine {
  const float* gains;
  const float* offsets;
};

struct layer_norm_kernel {
  std::string_view name;
  isa needs;
  layer_norm_kind kind;
  void (*run)(const layer_norm_params& params, line_affine affine, const byte_line& line) noexcept;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<layer_norm_kernel> layer_norm_kernels() noexcept;

/// Of the values plus 128.
struct line_moments {
  std::uint64_t sum, squares;
};

/// An output is float(2^16 * value - mean) * factor * gain + offset * offset_factor, each step rounded to float.
struct norm_factors {
  std::int32_t mean;
  float factor, offset_factor;
  std::int32_t zero_point;
};

inline namespace TENLAY_ISA_KEY {

inline norm_factors norm_factors_for(const layer_norm_params& params, line_moments moments, index_t size) noexcept {
  const auto count = static_cast<std::uint64_t>(size);
  const double variance = quotient(static_cast<double>(count * moments.squares - moments.sum * moments.sum),
                                   static_cast<double>(count * count));
  const double deviation =
      settled(__builtin_sqrt(variance + quotient(params.epsilon, settled(params.input_scale * params.input_scale))));
  const double divisor = larger(deviation * settled(params.output_scale * 0x1p16), 0x1p-100);
  return {static_cast<std::int32_t>(((moments.sum << 16U) + count / 2) / count) - (128 << 16),
          static_cast<float>(quotient(1.0, divisor)), static_cast<float>(quotient(1.0, params.output_scale)),
          params.output_zero_point};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
