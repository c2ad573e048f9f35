// From a model's real scales to the integers that int8 operators take, as ExecuTorch and XNNPACK derive them.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/read.hpp"
#include "tenlay/core/detail/scales.hpp"
#include "tenlay/engine/checks.hpp"

namespace tenlay {
namespace detail {
inline namespace TENLAY_ISA_KEY {

template <class T, class Void>
T& vector_element(const basic_any_view<Void>& vector, index_t i) noexcept {
  return static_cast<T*>(vector.data())[i * vector.stride(0)];
}

inline status check_scales(double input_scale, const any_const_view& weight_scales, double output_scale) noexcept {
  TENLAY_TRY(check_scale(input_scale).about("input_scale"));
  TENLAY_TRY(check_scale(output_scale).about("output_scale"));
  return check_tensor(weight_scales, dtype::f32, 1).about("weight_scales");
}

inline status check_derived(const any_const_view& weight_scales, const any_view& derived, dtype type) noexcept {
  TENLAY_TRY(check_tensor(derived, type, 1));
  TENLAY_TRY(check_size(0, derived.size(0), weight_scales.size(0)));
  return check_separate(weight_scales, derived);
}

/// Calls derive(channel, weight scale) for each channel, but only once all have been checked.
template <class Derive>
status derive_channels(const any_const_view& weight_scales, Derive derive) noexcept {
  const auto bits = [&](index_t c) { return read<std::int32_t>(&vector_element<const float>(weight_scales, c)); };
  for (index_t c = 0; c < weight_scales.size(0); ++c) {
    if (!is_finite_scale(bits(c))) return not_a_scale.about("weight_scales").at_channel(c);
  }
  for (index_t c = 0; c < weight_scales.size(0); ++c) derive(c, bit_cast<float>(bits(c) & INT32_MAX));
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// The nearest multiplier and shift. A factor below 2^-32 takes every int32 to 0, and so becomes {0, 0}.
constexpr result<fixed_point_factor> to_fixed_point(double factor) noexcept {
  constexpr status out_of_range{errc::invalid_argument, "must be at least 0 and round to below 2^30"};
  const auto bits = detail::bit_cast<std::uint64_t>(factor);
  if (bits >= detail::bit_cast<std::uint64_t>(0x1p30) && bits << 1U != 0) return out_of_range.about("factor");
  const fixed_point_factor nearest = detail::nearest_factor(factor, detail::ties::to_even);
  if (nearest.shift > detail::highest_shift) return out_of_range.about("factor");
  return nearest;
}

/// The `clamp` that stands for an activation with these real bounds, such as 0 and 6. A bound may be infinite.
constexpr result<int8_range> activation_bounds(double low, double high, double scale,
                                               std::int32_t zero_point) noexcept {
  TENLAY_TRY(detail::check_scale(scale).about("scale"));
  TENLAY_TRY(detail::check_int8(zero_point).about("zero_point"));
  if (detail::is_nan(low) || detail::is_nan(high) || detail::settled(low) > detail::settled(high)) {
    return status(errc::invalid_argument, "must be numbers, the low one first").about("bounds");
  }
  const auto quantized = [&](double bound) {
    const double steps = detail::quotient(detail::clamped(detail::settled(bound), -256 * scale, 256 * scale), scale);
    return static_cast<std::int32_t>(
        detail::clamped<std::int64_t>(detail::nearest_even(steps + zero_point), -128, 127));
  };
  return int8_range{quantized(low), quantized(high)};
}

/// For the fixed-point rules: `to_fixed_point` of input_scale * weight_scales[c] / output_scale, in double.
/// The views are vectors of one size. On failure none is written.
/// @param weight_scales float, and 0 for a pruned channel. @param multipliers,shifts int32.
inline status derive_fixed_point(double input_scale, const any_const_view& weight_scales, double output_scale,
                                 const any_view& multipliers, const any_view& shifts) noexcept {
  TENLAY_TRY(detail::check_scales(input_scale, weight_scales, output_scale));
  TENLAY_TRY(detail::check_derived(weight_scales, multipliers, dtype::i32).about("multipliers"));
  TENLAY_TRY(detail::check_derived(weight_scales, shifts, dtype::i32).about("shifts"));
  TENLAY_TRY(detail::check_separate(multipliers, shifts).about("shifts"));
  return detail::derive_channels(weight_scales, [&](index_t c, float scale) {
    const double real = detail::quotient(input_scale * static_cast<double>(scale), output_scale);
    const fixed_point_factor factor = *to_fixed_point(detail::smaller(real, 0x1p30 - 1));
    detail::vector_element<std::int32_t>(multipliers, c) = factor.multiplier;
    detail::vector_element<std::int32_t>(shifts, c) = factor.shift;
  });
}

/// The same for the fp32 rule, in float. @param scales float.
inline status derive_fp32(float input_scale, const any_const_view& weight_scales, float output_scale,
                          const any_view& scales) noexcept {
  TENLAY_TRY(detail::check_scales(static_cast<double>(input_scale), weight_scales, static_cast<double>(output_scale)));
  TENLAY_TRY(detail::check_derived(weight_scales, scales, dtype::f32).about("scales"));
  return detail::derive_channels(weight_scales, [&](index_t c, float scale) {
    const float factor = detail::quotient(input_scale * scale, output_scale);
    detail::vector_element<float>(scales, c) = detail::is_finite(factor) ? factor : 0x1p127F;
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
