// What a spec says of a layer's constants.
#pragma once

#include "tenlay/core/detail/read.hpp"
#include "tenlay/core/detail/scales.hpp"
#include "tenlay/core/tensor_spec.hpp"
#include "tenlay/ops/requantization.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The sum of |value - zero_point| over the axes from `axis` on.
inline std::int64_t absolute_sum(const std::int8_t* values, const any_const_view& shape, int axis,
                                 std::int32_t zero_point) noexcept {
  if (axis == shape.rank()) return magnitude(*values - zero_point);
  std::int64_t sum = 0;
  for (index_t i = 0; i < shape.size(axis); ++i)
    sum += absolute_sum(values + i * shape.stride(axis), shape, axis + 1, zero_point);
  return sum;
}

/// @param weights int8, with the output's channels first.
inline std::int64_t largest_weight_sum(const any_const_view& weights, std::int32_t zero_point) noexcept {
  const auto* const values = static_cast<const std::int8_t*>(weights.data());
  std::int64_t most = 0;
  for (index_t channel = 0; channel < weights.size(0); ++channel)
    most = larger(most, absolute_sum(values + channel * weights.stride(0), weights, 1, zero_point));
  return most;
}

/// With the range of scale_of(channel). Scales that are all equal count as one.
template <class Scale>
tensor_spec with_scales(const tensor_spec& weights, std::int64_t count, int axis, const Scale& scale_of) noexcept {
  float least = scale_of(0);
  float most = least;
  for (std::int64_t channel = 1; channel < count; ++channel)
    least = smaller(least, scale_of(channel)), most = larger(most, scale_of(channel));
  return (least < most ? weights.with_channel_scales(axis) : weights).with_scale_range(least, most);
}

/// Input scale times weight scale over output scale.
inline double factor_at(const requantization& scaling, std::int64_t channel) noexcept {
  const auto bits_at = [&](const any_const_view& vector) {
    const index_t at = vector.element_count() == 1 ? 0 : static_cast<index_t>(channel) * vector.stride(0);
    return static_cast<const std::byte*>(vector.data()) + 4 * at;
  };
  if (scaling.rule() == rounding::fp32) return static_cast<double>(read<float>(bits_at(scaling.factors())));
  return read<std::int32_t>(bits_at(scaling.factors())) *
         power_of_two(read<std::int32_t>(bits_at(scaling.shifts())) - 31);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
