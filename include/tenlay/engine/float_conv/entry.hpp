// The state of a created float convolution, and the entries that make and use it.
#pragma once

#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/conv_tiles/phases.hpp"
#include "tenlay/engine/copy/entry.hpp"
#include "tenlay/engine/float_conv/route.hpp"

namespace tenlay::detail {

/// Where the caller keeps a float convolution's constants. Strides count bytes.
struct float_constants {
  const std::byte* weights;
  index_t strides[4];
  const std::byte* biases;  // Or null.
  index_t bias_stride;
  dtype weight_type, bias_type;
  byte_range spans[2];  // Of each.
};

struct float_conv_state {
  float_conv_weights packed;  // If it is transposed, those of a plain one but for the storage.
  float_constants constants;  // Unless they are read in place, valid only during creation.
  float_range clamp;
  bool is_transposed;
};

TENLAY_ENTRY void pack_float_conv(const float_conv_state& conv, std::byte* packed) noexcept;

/// @param tiling Unused if it is transposed.
/// @pre the views passed their checks, the output is not empty, and there is as much scratch as `plan_float_conv` says.
TENLAY_ENTRY void run_float_conv(const float_conv_state& conv, const float_conv_tiling& tiling, const std::byte* packed,
                                 const float_conv_views& views, std::byte* scratch_memory,
                                 const executor& threads) noexcept;

inline namespace TENLAY_ISA_KEY {

constexpr result<float_conv_weights> lay_out_phase(const float_conv_weights& plain, const window& sliding) noexcept {
  conv_shape shape = plain;
  shape.sliding = sliding;
  return lay_out_float_conv(shape, *plain.kernel, false);
}

/// Checks everything but the views of the constants.
TENLAY_TARGET_CONSTEXPR inline result<float_conv_state> describe_float_conv(const dims& weights,
                                                                            transposed_conv2d_f32_params params,
                                                                            bool is_transposed,
                                                                            weights_home home) noexcept {
  params.conv.winograd = params.conv.winograd && !is_transposed;
  result<float_conv_weights> packed = lay_out_float_conv(weights, params.conv, home);
  if (is_transposed) packed = with_phases(packed, params.output_padding);
  TENLAY_TRY(packed.status());
  return float_conv_state{*packed, {}, params.conv.clamp, is_transposed};
}

/// @pre the views passed their checks.
inline float_constants float_constants_in(const any_const_view& weights, const any_const_view& bias) noexcept {
  const bool has_bias = !is_absent(bias);
  return {static_cast<const std::byte*>(weights.data()),
          {byte_stride(weights, 0), byte_stride(weights, 1), byte_stride(weights, 2), byte_stride(weights, 3)},
          has_bias ? static_cast<const std::byte*>(bias.data()) : nullptr,
          has_bias ? byte_stride(bias, 0) : 0,
          weights.dtype(),
          bias.dtype(),
          {range_of_constant(weights), range_of_constant(bias)}};
}

/// Of a transposed one, only the size of the scratch counts, and it serves any layouts.
TENLAY_TARGET_CONSTEXPR inline result<float_conv_tiling> plan_float_conv(const float_conv_state& conv,
                                                                         const dims& output, float_route route,
                                                                         crew threads) noexcept {
  if (!conv.is_transposed) return tile_float_conv(conv.packed, output, route, threads);
  const result<std::size_t> bytes =
      most_phase_scratch(conv.packed, output, [&](const float_conv_weights& packed, const dims& sizes) {
        return tile_float_conv(packed, sizes, any_layouts, threads);
      });
  TENLAY_TRY(bytes.status());
  float_conv_tiling most{};
  most.scratch_bytes = *bytes;
  return most;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
