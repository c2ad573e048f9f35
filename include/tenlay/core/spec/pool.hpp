// Pooling.
#pragma once

#include "tenlay/core/spec/sliding_axis.hpp"
#include "tenlay/core/spec/window.hpp"
#include "tenlay/core/tensor_spec.hpp"

namespace tenlay {

/// The input is N,C,H,W.
struct pool_spec {
  pool_kind kind;
  tensor_spec input;
  pool2d_params params;            ///< Only its geometry, `ceil_mode` and `count_padding` count here.
  size2d dilation{1, 1};           ///< Of a maximum.
  std::int64_t divisor = 0;        ///< Of an average, if not 0.
  float output_scale;              ///< The input's largest, unless `with_output` sets it.
  std::int32_t output_zero_point;  ///< The input's, likewise.
  bool static_shape = true;        ///< False if the model is exported with dynamic sizes.

  TENLAY_KEYED constexpr pool_spec(pool_kind reduction, const tensor_spec& x, const pool2d_params& geometry) noexcept
      : kind(reduction), input(x), params(geometry), output_scale(x.largest_scale), output_zero_point(x.zero_point) {}

  TENLAY_KEYED constexpr pool_spec(pool_kind reduction, const tensor_spec& x, size2d kernel, size2d stride) noexcept
      : pool_spec(reduction, x, pool2d_params{kernel, stride}) {}

  /// On both sides of each axis. `counted` is PyTorch's count_include_pad.
  TENLAY_KEYED constexpr pool_spec with_padding(index_t height, index_t width, bool counted = false) const noexcept {
    pool_spec changed = *this;
    changed.params.padding = {height, width, height, width};
    changed.params.count_padding = counted;
    return changed;
  }
  TENLAY_KEYED constexpr pool_spec with_dilation(index_t height, index_t width) const noexcept {
    pool_spec changed = *this;
    changed.dilation = {height, width};
    return changed;
  }
  TENLAY_KEYED constexpr pool_spec with_ceil_mode() const noexcept {
    pool_spec changed = *this;
    changed.params.ceil_mode = true;
    return changed;
  }
  TENLAY_KEYED constexpr pool_spec with_divisor(std::int64_t number) const noexcept {
    pool_spec changed = *this;
    changed.divisor = number;
    return changed;
  }
  TENLAY_KEYED constexpr pool_spec with_output(float scale, std::int32_t zero_point) const noexcept {
    pool_spec changed = *this;
    changed.output_scale = scale;
    changed.output_zero_point = zero_point;
    return changed;
  }
  TENLAY_KEYED constexpr pool_spec with_dynamic_shape() const noexcept {
    pool_spec changed = *this;
    changed.static_shape = false;
    return changed;
  }
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// With this many values in a window, the sum and its rounding term still fit an int32.
inline constexpr index_t pool_area_limit = index_t{1} << 23;

constexpr window window_of(const pool2d_params& params) noexcept {
  return make_window(params.kernel, params.stride, {1, 1}, params.padding);
}

constexpr status check_pool(const pool2d_params& params) noexcept {
  const window sliding = window_of(params);
  TENLAY_TRY(check_window(sliding));
  for (const window_axis& axis : {sliding.height, sliding.width}) {
    const index_t padding = larger(axis.pad_before, axis.pad_after);
    if (padding < axis.kernel) continue;
    return status(errc::invalid_argument, "must be smaller than the kernel").about("padding").got(padding);
  }
  const std::int64_t area = saturating_product(sliding.height.kernel, sliding.width.kernel);
  if (area > pool_area_limit) {
    return status(errc::unsupported, "too many values in a window")
        .about("kernel size")
        .expecting(pool_area_limit)
        .got(area);
  }
  TENLAY_TRY(check_int8(params.zero_point).about("zero_point"));
  return check_clamp(params.clamp);
}

/// Ceil mode is floor mode with more padding: enough for one more window, but not for one that starts past the input.
constexpr window_axis rounded_up(window_axis axis) noexcept {
  axis.pad_after += smaller(axis.stride - 1, axis.kernel - 1 - axis.pad_after);
  return axis;
}

TENLAY_COMPACT constexpr result<dims> pool_output_sizes(const pool2d_params& params, const dims& input) noexcept {
  TENLAY_TRY(check_sizes(input, 4).about("input"));
  for (const int axis : {2, 3}) {
    if (input[axis] == 0) return status(errc::shape_mismatch, "has nothing to pool").about("input").at_axis(axis);
  }
  window sliding = window_of(params);
  if (params.ceil_mode) sliding = {rounded_up(sliding.height), rounded_up(sliding.width)};
  return window_output_sizes(sliding, input, input[1]);
}

/// The same pool, for an image of only the rows that these outputs read.
constexpr pool2d_params for_band(pool2d_params params, row_span outputs, index_t input_height) noexcept {
  const window_axis height = for_band(window_of(params).height, outputs, input_height);
  params.padding.top = height.pad_before;
  params.padding.bottom = smaller(height.pad_after, params.padding.bottom);  // The rest is ceil mode's.
  return params;
}

constexpr sliding_axis rows_of(const pool_spec& pool) noexcept {
  const pool2d_params& params = pool.params;
  return {pool.input.sizes[2],  params.kernel.height, params.stride.height,
          pool.dilation.height, params.padding.top,   params.padding.bottom};
}

constexpr sliding_axis columns_of(const pool_spec& pool) noexcept {
  const pool2d_params& params = pool.params;
  return {pool.input.sizes[3], params.kernel.width, params.stride.width,
          pool.dilation.width, params.padding.left, params.padding.right};
}

constexpr dims output_sizes(const pool_spec& pool) noexcept {
  const bool ceil_mode = pool.params.ceil_mode;
  return {pool.input.sizes[0], pool.input.sizes[1], rows_of(pool).output(ceil_mode),
          columns_of(pool).output(ceil_mode)};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail
}  // namespace tenlay
