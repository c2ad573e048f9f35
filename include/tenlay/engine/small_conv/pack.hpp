// Makes the constants that small cores' kernels read. Any machine can, and gets the same bytes.
#pragma once

#include "tenlay/engine/conv/constants.hpp"
#include "tenlay/engine/small_conv/sizes.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Those that `pack_filters` left in this memory.
inline small_filters filters_in(const conv_state& conv, index_t count, const std::byte* memory) noexcept {
  const index_t banks = ceil_div(count, bank_channels);
  const auto* const factors = bytes_as<const bank_factors>(memory);
  const auto* const biases = bytes_as<const std::int32_t>(factors + banks);
  return {count,
          bytes_as<const std::int8_t>(biases + banks * bank_channels),
          filter_pitch(conv.packed).value(),
          factors,
          biases,
          conv.packed.depthwise ? 0 : conv.packed.weight_zero_point,
          {conv.rule, conv.output_zero_point, conv.clamp.low, conv.clamp.high}};
}

/// Whether the caller's weights already lie as a kernel reads them.
inline bool can_borrow_weights(const conv_state& conv) noexcept {
  const conv_shape& shape = conv.packed;
  const index_t* const strides = conv.constants.strides;
  const index_t inputs = shape.group_inputs;
  const auto low_bits = static_cast<index_t>(reinterpret_cast<std::uintptr_t>(conv.constants.weights) & 3U);
  const index_t pitch = shape.outputs == 1 ? 4 : strides[0];
  return !shape.depthwise && pitch > 0 && (low_bits | depth_of(shape) | pitch) % 4 == 0 &&
         (inputs == 1 || strides[1] == 1) && (shape.sliding.width.kernel == 1 || strides[3] == inputs) &&
         (shape.sliding.height.kernel == 1 || strides[2] == shape.sliding.width.kernel * inputs);
}

/// Copies one channel's weights to where a kernel wants them. @return Their sum, less their zero points.
TENLAY_NOINLINE inline std::uint32_t pack_filter(const conv_state& conv, index_t channel, std::int8_t* to) noexcept {
  const conv_shape& shape = conv.packed;
  const index_t inputs = shape.group_inputs;
  const index_t stride = conv.constants.strides[1];
  const std::int32_t zero_point = shape.weight_zero_point;
  std::uint32_t sum = 0;
  if (shape.depthwise) {
    for_each_tap(conv, channel, [&](index_t y, index_t x, const std::int8_t* tap) {
      write(to + (y * shape.sliding.width.kernel + x) * staged_pixel_bytes,
            static_cast<std::int16_t>(*tap - zero_point));
      sum += static_cast<std::uint32_t>(*tap - zero_point);
    });
    return sum;
  }
  write(to + padded_depth(depth_of(shape)) - 4, std::uint32_t{0});
  for_each_tap(conv, channel, [&](index_t /*y*/, index_t /*x*/, const std::int8_t* tap) {
    for (index_t i = 0; i < inputs; ++i) sum += static_cast<std::uint32_t>((*to++ = tap[i * stride]) - zero_point);
  });
  return sum;
}

/// Converters give a dead channel a multiplier of 0, which would keep its bank from being `shrinking`.
inline channel_factors usable_factors(const conv_state& conv, index_t channel) noexcept {
  const channel_factors given = factors_of(conv.constants, channel);
  const bool is_dead = given.multiplier == 0 && conv.rule != rounding::fp32 && conv.reach < unit_factors.multiplier;
  return is_dead ? channel_factors{0, unit_factors.multiplier, lowest_shift} : given;
}

constexpr bank_form form_of(const conv_state& conv, const bank_factors& bank, const std::int32_t* biases) noexcept {
  bool shrinks = conv.rule == rounding::double_rounding;
  bool all_narrow = true;
  for (index_t c = 0; c < bank_channels; ++c) {
    const channel_factors own{biases[c], bank.multipliers[c], bank.shifts[c]};
    const bool narrow = conv.all_narrow || is_narrow(own, conv.reach, conv.rule);
    shrinks = shrinks && own.shift < 0 && own.multiplier >= unit_factors.multiplier &&
              (narrow || (own.shift < -1 && is_narrow(own, conv.reach, conv.rule, 0)));
    all_narrow = all_narrow && narrow;
  }
  return shrinks ? bank_form::shrinking : all_narrow ? bank_form::narrow : bank_form::wide;
}

/// Prepares `count` output channels from `first` on, in `filter_bytes` on a boundary of 4.
/// @param borrower Null, or the kernel that is to read the weights where they are. They then need no room.
inline small_filters pack_filters(const conv_state& conv, index_t first, index_t count, std::byte* memory,
                                  const small_conv_kernel* borrower = nullptr) noexcept {
  const conv_shape& shape = conv.packed;
  small_filters made = filters_in(conv, count, memory);
  auto* const weights = const_cast<std::int8_t*>(made.weights);
  if (borrower != nullptr) {
    if (count > 1) made.pitch = conv.constants.strides[0];
    made.weights = conv.constants.weights + first * conv.constants.strides[0];
  }
  const index_t depth = depth_of(shape);
  channel_factors own{};
  std::uint32_t sum = 0;
  for (index_t c = 0; c < round_up(count, bank_channels); ++c) {
    const index_t lane = c % bank_channels;
    if (c < count) own = usable_factors(conv, first + c);
    if (shape.depthwise) {
      sum = pack_filter(conv, first + smaller(c, count - 1), weights + (c - lane) * made.pitch + 2 * lane);
    } else if (c < count && borrower == nullptr) {
      sum = pack_filter(conv, first + c, weights + c * made.pitch);
    } else if (c < count) {
      sum = borrower->total(made.weights + c * made.pitch, depth) -
            static_cast<std::uint32_t>(depth) * static_cast<std::uint32_t>(shape.weight_zero_point);
    }
    auto& bank = const_cast<bank_factors&>(made.factors[c / bank_channels]);
    bank.starts[lane] = static_cast<std::int32_t>(static_cast<std::uint32_t>(own.bias) -
                                                  sum * static_cast<std::uint32_t>(conv.input_zero_point));
    bank.multipliers[lane] = own.multiplier;
    bank.shifts[lane] = static_cast<std::int8_t>(own.shift);
    const_cast<std::int32_t*>(made.biases)[c] = own.bias;
    if (lane == bank_channels - 1) bank.form = form_of(conv, bank, made.biases + c - lane);
  }
  return made;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
