// Reads a convolution's constants where the caller keeps them.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/engine/conv/entry.hpp"

namespace tenlay::detail {

inline constexpr std::byte zero_word[4] = {};

inline namespace TENLAY_ISA_KEY {

/// An absent view has no data, and reads as zeros. A single value serves every channel.
TENLAY_ONE_COPY inline channel_words values_in(const any_const_view& values) noexcept {
  if (values.data() == nullptr) return {zero_word, 0};
  return {static_cast<const std::byte*>(values.data()), values.size(0) == 1 ? 0 : 4 * values.stride(0)};
}

inline std::int32_t value_of(channel_words values, index_t channel) noexcept {
  return read<std::int32_t>(values.data + channel * values.stride);
}

TENLAY_ALWAYS_INLINE channel_factors factors_of(const conv_constants& constants, index_t channel) noexcept {
  return {value_of(constants.biases, channel), value_of(constants.multipliers, channel),
          value_of(constants.shifts, channel)};
}

/// @pre the views were checked.
inline conv_constants constants_in(const any_const_view& weights, const any_const_view& bias,
                                   const scaling_views& scaling) noexcept {
  return {static_cast<const std::int8_t*>(weights.data()),
          {weights.stride(0), weights.stride(1), weights.stride(2), weights.stride(3)},
          values_in(bias),
          values_in(scaling.factors),
          values_in(scaling.shifts),
          {range_of_constant(weights), range_of_constant(bias), range_of_constant(scaling.factors),
           range_of_constant(scaling.shifts)}};
}

/// Calls visit(y, x, the weight for the first input channel) for each tap of one output channel.
template <class Visit>
void for_each_tap(const conv_state& conv, index_t channel, Visit visit) noexcept {
  const index_t* const strides = conv.constants.strides;
  for (index_t y = 0; y < conv.packed.sliding.height.kernel; ++y) {
    for (index_t x = 0; x < conv.packed.sliding.width.kernel; ++x) {
      visit(y, x, conv.constants.weights + channel * strides[0] + y * strides[2] + x * strides[3]);
    }
  }
}

/// How far below and above its bias any input can take a channel's sum, or any part of that sum.
struct sum_reach {
  std::int64_t below, above;
};

TENLAY_ONE_COPY inline sum_reach reach_of(const conv_state& conv, index_t channel) noexcept {
  std::int64_t positive = 0;
  std::int64_t negative = 0;
  const index_t inputs = as_given(conv.packed).group_inputs;
  for_each_tap(conv, channel, [&](index_t /*y*/, index_t /*x*/, const std::int8_t* tap) {
    for (index_t i = 0; i < inputs; ++i) {
      const int weight = tap[i * conv.constants.strides[1]] - conv.packed.weight_zero_point;
      positive += larger(weight, 0);
      negative -= smaller(weight, 0);
    }
  });
  const std::int64_t highest = 127 - conv.input_zero_point;
  const std::int64_t lowest = conv.input_zero_point + 128;
  return {positive * lowest + negative * highest, positive * highest + negative * lowest};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
