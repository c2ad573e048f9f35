// The state of a created convolution, and the entries that make and use it.
#pragma once

#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/conv/scaling.hpp"

// Each defines `conv_weights`, `conv_tiling`, `kernel_for`, `lay_out_conv`, `as_given`, `preferred_layout`, `tile_conv`
// and `kernel_name_of`.
#if TENLAY_SMALL_CORE
#include "tenlay/engine/small_conv/layout.hpp"
#else
#include "tenlay/engine/conv/tiling.hpp"
#endif

namespace tenlay::detail {

/// Four-byte values, one for each channel. With a stride of 0, one for all.
struct channel_words {
  const std::byte* data;
  index_t stride;
};

/// Where the caller keeps a convolution's constants.
struct conv_constants {
  const std::int8_t* weights;
  index_t strides[4];
  channel_words biases, multipliers, shifts;
  byte_range spans[4];  // Of each of those.
};

struct conv_state {
  conv_weights packed;
  conv_constants constants;  // Unless they are read in place, valid only during creation.
  int8_range clamp;
  std::int8_t input_zero_point, output_zero_point;
  rounding rule;
  bool all_narrow;     // Whether every channel `is_narrow`.
  std::int32_t reach;  // The largest magnitude that any channel's products can add up to.
};

/// Checks everything, the products' range included, without writing.
TENLAY_ENTRY result<conv_state> check_conv_weights(const any_const_view& weights, const any_const_view& bias,
                                                   const scaling_views& scaling, const conv2d_params& params,
                                                   weights_home home) noexcept;

/// Checks that writing to `written` leaves the constants alone.
TENLAY_ENTRY status check_spares_constants(const conv_constants& constants, byte_range written) noexcept;

/// @return False if it has a `preferred_layout` that these weights do not fit.
TENLAY_ENTRY bool pack_conv(const conv_state& conv, std::byte* packed) noexcept;

/// Checks the two views, and tiles the output.
TENLAY_ENTRY result<conv_tiling> plan_conv(const conv_state& conv, const any_const_view& input, const any_view& output,
                                           const executor& threads) noexcept;

TENLAY_ENTRY void run_conv(const conv_state& conv, const conv_tiling& tiling, const std::byte* packed,
                           const any_const_view& input, const any_view& output, std::byte* scratch_memory,
                           const executor& threads) noexcept;

inline namespace TENLAY_ISA_KEY {

TENLAY_TARGET_CONSTEXPR inline result<conv_weights> lay_out_conv(const dims& weights, const conv2d_params& params,
                                                                 weights_home home) noexcept {
  TENLAY_TRY(check_conv(weights, params));
  const conv_shape shape = shape_of_conv(weights, params, home);
  return lay_out_conv(shape, kernel_for(shape));
}

TENLAY_TARGET_CONSTEXPR inline result<std::size_t> conv_scratch_bound(const dims& weights, const conv2d_params& params,
                                                                      weights_home home, const dims& input,
                                                                      int workers) noexcept {
  const result<conv_weights> packed = lay_out_conv(weights, params, home);
  TENLAY_TRY(packed.status());
  const result<dims> output = conv_output_sizes(*packed, input);
  TENLAY_TRY(output.status());
  const result<conv_tiling> tiling = tile_conv(*packed, *output, larger(workers, 1));
  TENLAY_TRY(tiling.status());
  const result<conv_tiling> preferred = tile_conv(preferred_layout(*packed), *output, larger(workers, 1));
  TENLAY_TRY(preferred.status());
  return larger(tiling->scratch_bytes, preferred->scratch_bytes);
}

inline status check_conv_views(const conv_shape& shape, const any_const_view& input, const any_view& output) noexcept {
  TENLAY_TRY(check_tensor(input, dtype::i8, 4).about("input"));
  return check_output(output, conv_output_sizes(shape, input.sizes()));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
