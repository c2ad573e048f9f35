// How much memory a convolution takes on a small core. Any machine can ask, in order to plan for one.
#pragma once

#include "tenlay/engine/conv_tiles/shape.hpp"
#include "tenlay/kernels/small_conv/contract.hpp"

namespace tenlay::detail {

/// Scratch stays within this, unless one tile is larger.
inline constexpr index_t small_scratch_budget = 3840;
/// The part of it for filters, where they are prepared during a run.
inline constexpr index_t small_filter_budget = 1536;

/// For each output pixel in hand: a bank's sums, and one word more.
inline constexpr index_t pixel_sum_bytes = 4 * bank_channels + 4;
/// What a bank has beside its weights.
inline constexpr index_t bank_constant_bytes = sizeof(bank_factors) + 4 * bank_channels;

inline namespace TENLAY_ISA_KEY {

/// The weights of one output channel.
constexpr index_t depth_of(const conv_shape& shape) noexcept {
  return shape.sliding.height.kernel * shape.sliding.width.kernel * shape.group_inputs;
}

constexpr checked filter_pitch(const conv_shape& shape) noexcept {
  return shape.depthwise ? checked(depth_of(shape)) * 2 : checked(depth_of(shape)).rounded_up(4);
}

/// So many `small_filters`: their factors, their biases, and then their weights.
constexpr checked filter_bytes(const conv_shape& shape, index_t count) noexcept {
  const index_t banks = ceil_div(count, bank_channels);
  return filter_pitch(shape) * (shape.depthwise ? checked(banks) * bank_channels : count) +
         checked(banks) * bank_constant_bytes;
}

constexpr index_t tile_of(bool widens) noexcept { return widens ? widened_tile : widened_tile / 2; }

/// How a dense convolution holds its windows.
struct window_room {
  bool widens, gathers;
  index_t depth;

  constexpr checked each() const noexcept {
    return (widens ? checked(depth).rounded_up(4) * 2 : checked(gathers ? depth : 0)) + pixel_sum_bytes;
  }

  /// Gathered windows lie at the end of the widened ones, and are this far ahead of those that replace them.
  constexpr checked lead(index_t count) const noexcept {
    return checked(widens && gathers ? depth : 0) * smaller(count, widened_tile);
  }

  constexpr checked bytes(index_t count) const noexcept { return each() * count + lead(count); }

  /// @pre one fits.
  constexpr index_t count_within(index_t room) const noexcept {
    const index_t tile = tile_of(widens);
    const index_t fit = (room - lead(tile).value()) / each().value();
    if (fit >= tile) return fit - fit % tile;
    return smaller(room / bytes(1).value(), most_single_windows);
  }
};

/// A depthwise tile takes outputs that are a dilation apart, so that the inputs which they read are too.
constexpr index_t spacing_of(const window_axis& axis) noexcept { return axis.kernel == 1 ? 1 : axis.dilation; }

constexpr checked staged_span(const window_axis& axis, index_t outputs) noexcept {
  return checked(outputs - 1) * axis.stride + axis.kernel;
}

constexpr checked depthwise_bytes(const window& sliding, size2d tile) noexcept {
  return staged_span(sliding.height, tile.height) * staged_span(sliding.width, tile.width) * staged_pixel_bytes +
         (checked(tile.height) * tile.width + 1) * pixel_sum_bytes;
}

constexpr size2d spaced_outputs(const window& sliding, size2d outputs) noexcept {
  return {ceil_div(outputs.height, spacing_of(sliding.height)), ceil_div(outputs.width, spacing_of(sliding.width))};
}

/// The scratch for filters that are ready. It never shrinks as the output grows. @pre that is not empty.
/// @param gathers Unless each window is one pixel of adjacent channels, and they are evenly spaced.
constexpr checked small_work_bytes(const conv_shape& shape, size2d outputs, bool widens, bool gathers,
                                   index_t budget = small_scratch_budget) noexcept {
  const index_t pixels = smaller(outputs.height, budget) * smaller(outputs.width, budget);
  const index_t held = pixels <= most_single_windows ? pixels : round_up(pixels, tile_of(widens));
  const window_room room{widens, gathers, depth_of(shape)};
  const checked least =
      shape.depthwise ? depthwise_bytes(shape.sliding, {1, 1}) : room.bytes(smaller(held, tile_of(widens)));
  const checked whole =
      shape.depthwise ? depthwise_bytes(shape.sliding, spaced_outputs(shape.sliding, outputs)) : room.bytes(held);
  return larger(least, smaller<checked>(whole, budget)).rounded_up(4);
}

/// The scratch in which a run prepares filters: for two at the least, or a depthwise bank.
constexpr checked small_filter_room(const conv_shape& shape) noexcept {
  return larger(filter_bytes(shape, smaller<index_t>(shape.group_outputs, 2)),
                smaller<checked>(filter_bytes(shape, shape.group_outputs), small_filter_budget));
}

/// One worker's, in any layouts.
constexpr checked small_worker_bytes(const conv_shape& shape, size2d outputs, bool widens) noexcept {
  if (shape.home == weights_home::storage) return small_work_bytes(shape, outputs, widens, true);
  return small_filter_room(shape) +
         small_work_bytes(shape, outputs, widens, true, small_scratch_budget - small_filter_budget);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
