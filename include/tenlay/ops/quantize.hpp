#pragma once

#include <cstdint>

#include "tenlay/core/detail/read.hpp"
#include "tenlay/engine/convert/entry.hpp"
#include "tenlay/ops/no_tensor.hpp"

namespace tenlay {

/// A stored integer q stands for scale * (q - zero_point).
struct quantization {
  TENLAY_KEYED static constexpr quantization per_tensor(float scale, std::int32_t zero_point = 0) noexcept {
    quantization made;
    made.scale = scale;
    made.zero_point = zero_point;
    return made;
  }

  /// @param axis Logical; a negative one counts from the end.
  /// @param scales float, one for each index of the axis, and 0 for a pruned channel.
  /// @param zero_points int32, likewise. With none, they are 0.
  TENLAY_KEYED static constexpr quantization per_channel(int axis, kept_view scales,
                                                         kept_view zero_points = no_tensor) noexcept {
    quantization made;
    made.has_axis = true;
    made.axis = axis;
    made.scales = scales;
    made.zero_points = zero_points;
    return made;
  }

  /// Keeps quantized values within less than the dtype's range, such as -127 to 127.
  TENLAY_KEYED constexpr quantization within(std::int32_t lowest, std::int32_t highest) const noexcept {
    quantization made = *this;
    made.low = lowest;
    made.high = highest;
    return made;
  }

  /// Has `quantize` divide by the scale and round ties away from zero, as TensorFlow Lite does. That is for one scale,
  /// from f32 to `i8` or `u8`.
  TENLAY_KEYED constexpr quantization as_tflite() const noexcept {
    quantization made = *this;
    made.divides = true;
    return made;
  }

  TENLAY_KEYED constexpr quantization() noexcept = default;

  float scale = 1;
  std::int32_t zero_point = 0;
  bool has_axis = false;  ///< Whether `axis`, `scales` and `zero_points` apply in place of the two above.
  int axis = 0;
  any_const_view scales;
  any_const_view zero_points = no_tensor;
  std::int32_t low = INT32_MIN, high = INT32_MAX;
  bool divides = false;  ///< Set by `as_tflite`.
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

struct checked_quantization {
  int axis;
  channel_values scales, zero_points;
};

inline result<channel_values> check_channel_values(const any_const_view& values, dtype type, index_t channels,
                                                   const any_view& destination) noexcept {
  TENLAY_TRY(check_tensor(values, type, 1));
  TENLAY_TRY(check_size(0, values.size(0), channels));
  if (!check_separate(values, destination).ok()) return status(errc::overlap, "may share memory with the destination");
  return channel_values{values.data(), channels == 1 ? 0 : values.stride(0), type == dtype::i32, 0};
}

inline result<checked_quantization> check_quantization(const quantization& given, dtype real, dtype stored,
                                                       const any_view& destination) noexcept {
  if (!is_narrow_float(real))
    return status(errc::dtype_mismatch, "the real side must be f32, bf16 or f16").got(static_cast<int>(real));
  if (!is_narrow_integer(stored))
    return status(errc::dtype_mismatch, "the quantized side must be u8, i8 or i16").got(static_cast<int>(stored));
  if (!given.has_axis) {
    if (!is_usable_scale(given.scale))
      return status(errc::invalid_argument, "must be positive, finite and not subnormal").about("scale");
    TENLAY_TRY(check_zero_point(given.zero_point, stored));
    return checked_quantization{-1, constant(given.scale), constant(static_cast<float>(given.zero_point))};
  }

  const result<int> axis = resolve_axis(given.axis, destination.rank());
  TENLAY_TRY(axis.status());
  const index_t channels = destination.size(*axis);
  const result<channel_values> scales = check_channel_values(given.scales, dtype::f32, channels, destination);
  TENLAY_TRY(scales.status().about("scales"));
  const result<channel_values> zero_points =
      is_absent(given.zero_points) ? constant(0)
                                   : check_channel_values(given.zero_points, dtype::i32, channels, destination);
  TENLAY_TRY(zero_points.status().about("zero points"));
  for (index_t c = 0; c < channels; ++c) {
    if (!is_finite_scale(read<std::int32_t>(static_cast<const float*>(scales->data) + c * scales->stride)))
      return not_a_scale.about("scales").at_channel(c);
    if (zero_points->data == nullptr) continue;
    TENLAY_TRY(check_zero_point(static_cast<const std::int32_t*>(zero_points->data)[c * zero_points->stride], stored)
                   .at_channel(c));
  }
  return checked_quantization{*axis, *scales, *zero_points};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// q = clamp(round_to_even(x * (1 / scale)) + zero_point), in float as PyTorch and ExecuTorch do it, in one pass with
/// any change of layout. A NaN gives the zero point, and an infinity the end of the range. Never allocates.
/// @param source f32, bf16 or f16. @param destination u8, i8 or i16.
inline status quantize(const any_const_view& source, const quantization& scheme, const any_view& destination,
                       const executor& threads = {}) noexcept {
  TENLAY_TRY(detail::check_convertible(source, destination));
  const auto checked = detail::check_quantization(scheme, source.dtype(), destination.dtype(), destination);
  TENLAY_TRY(checked.status());
  const std::int32_t low = detail::larger(scheme.low, detail::range_of(destination.dtype()).low);
  const std::int32_t high = detail::smaller(scheme.high, detail::range_of(destination.dtype()).high);
  if (low > high) return status(errc::invalid_argument, "holds no value of the dtype").about("the range");
  if (scheme.divides && (scheme.has_axis || source.dtype() != dtype::f32 || destination.dtype() == dtype::i16))
    return {errc::unsupported, "TensorFlow Lite's rounding is for one scale, from f32 to i8 or u8"};
  const detail::convert_kind kind = scheme.divides ? detail::convert_kind::dividing : detail::convert_kind::affine;
  detail::run_convert(
      source, destination,
      {checked->axis, detail::constant(0), checked->scales, checked->zero_points, !scheme.divides, low, high, kind},
      threads);
  return {};
}

/// x = float(q - zero_point) * scale, in one pass with any change of layout. Never allocates.
/// @param source u8, i8 or i16. @param destination f32, or bf16 or f16 rounded from that.
inline status dequantize(const any_const_view& source, const quantization& scheme, const any_view& destination,
                         const executor& threads = {}) noexcept {
  TENLAY_TRY(detail::check_convertible(source, destination));
  const auto checked = detail::check_quantization(scheme, destination.dtype(), source.dtype(), destination);
  TENLAY_TRY(checked.status());
  detail::run_convert(source, destination,
                      {checked->axis, checked->zero_points, checked->scales, detail::constant(0), false, 0, 0},
                      threads);
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/convert/run.hpp"
#endif
