// The state of a created float convolution, and the entries that make and use it.
#pragma once

#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/conv_tiles/phases.hpp"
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

template <class Visit>
constexpr result<std::size_t> for_each_phase(const float_conv_weights& whole, const Visit& visit) noexcept {
  return for_each_phase(
      static_cast<const conv_shape&>(whole),
      [&](const conv_shape& shape) { return lay_out_float_conv(shape, *whole.kernel, false); }, visit);
}

/// Checks everything but the views of the constants.
TENLAY_TARGET_CONSTEXPR inline result<float_conv_state> describe_float_conv(const dims& weights,
                                                                            transposed_conv2d_f32_params params,
                                                                            bool is_transposed,
                                                                            weights_home home) noexcept {
  params.conv.winograd = params.conv.winograd && !is_transposed;
  const result<float_conv_weights> packed = lay_out_float_conv(weights, params.conv, home);
  TENLAY_TRY(packed.status());
  float_conv_state conv{*packed, {}, params.conv.clamp, is_transposed};
  if (!is_transposed) return conv;
  TENLAY_TRY(check_at_least(smaller(params.output_padding.height, params.output_padding.width), 0, "output_padding"));
  const result<std::size_t> bytes = for_each_phase(*packed, [](const auto&... /*phase*/) { return status(); });
  TENLAY_TRY(bytes.status());
  conv.packed.storage_bytes = *bytes;
  return conv;
}

/// @pre the views passed their checks.
inline float_constants float_constants_in(const any_const_view& weights, const any_const_view& bias) noexcept {
  const auto stride = [](const any_const_view& view, int axis) {
    return view.size(axis) == 1 ? 0 : view.stride(axis) * size_of(view.dtype());
  };
  const bool has_bias = !is_absent(bias);
  return {static_cast<const std::byte*>(weights.data()),
          {stride(weights, 0), stride(weights, 1), stride(weights, 2), stride(weights, 3)},
          has_bias ? static_cast<const std::byte*>(bias.data()) : nullptr,
          has_bias ? stride(bias, 0) : 0,
          weights.dtype(),
          bias.dtype(),
          {range_of(weights), has_bias ? range_of(bias) : range_of(weights)}};
}

/// Of a transposed one, only the size of the scratch counts, and it serves any layouts.
TENLAY_TARGET_CONSTEXPR inline result<float_conv_tiling> plan_float_conv(const float_conv_state& conv,
                                                                         const dims& output, float_route route,
                                                                         crew threads) noexcept {
  if (!conv.is_transposed) return tile_float_conv(conv.packed, output, route, threads);
  float_conv_tiling most{};
  TENLAY_TRY(for_each_phase(conv.packed, [&](const conv_phase& /*phase*/, const float_conv_weights& packed,
                                             index_t /*offset*/) {
               const result<float_conv_tiling> own =
                   tile_float_conv(packed, largest_phase(conv.packed.sliding, output), any_layouts, threads);
               most.scratch_bytes = larger(most.scratch_bytes, own->scratch_bytes);
               return own.status();
             }).status());
  return most;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
