// The contract of *split* kernels, which multiply bytes on CPUs whose instruction for that saturates at 16 bits.
//
// Such a kernel adds the products of two steps in 16 bits: in each lane, a pair of weights from each. With inputs of
// up to 255 that is exact while the lane's weights keep to `lane_budget`. Trained weights mostly do. Packing takes the
// excess out of those that do not, and lists it as corrections, which cost little since they run across pixels.
#pragma once

#include "tenlay/core/memory.hpp"
#include "tenlay/kernels/conv/contract.hpp"

namespace tenlay::detail {

/// The most that a lane's positive weights may add up to, and likewise its negative ones.
inline constexpr int lane_budget = 127;

inline constexpr index_t split_panel = 16;  // Channels.

/// Windows are gathered in blocks of this many pixels. A block has the first step of each pixel, then the second.
inline constexpr index_t gathered_pixels = 16;
inline constexpr index_t gathered_step_bytes = 4 * gathered_pixels;
/// Gathering may write this many steps past a block's own.
inline constexpr index_t gathered_slack_steps = 3;

/// More weights of one channel. Between them, those of each lane keep to the budget.
struct conv_correction {
  static constexpr std::size_t terms = 3;
  static constexpr index_t unit = 8;  // The bytes that places count in, which an address can scale by.
  static constexpr index_t most_steps = UINT16_MAX * unit / gathered_step_bytes;

  std::int8_t weights[terms][4];
  std::uint16_t steps[terms];  // Their places in a gathered block.
  std::uint16_t channel;       // Likewise, in a block that has a sum for each pixel of each channel in turn.
};

inline namespace TENLAY_ISA_KEY {

constexpr conv_kernel with_split(conv_kernel kernel, const conv_kernel& split) noexcept {
  kernel.split = &split;
  return kernel;
}

/// A split panel is a dense one with an even number of steps, then an int32 count, and that many corrections.
constexpr index_t corrections_offset(index_t steps, index_t width) noexcept {
  return 4 * width * (1 + round_up(steps, 2)) + 4;
}

constexpr index_t gathered_block_bytes(index_t steps) noexcept {
  return (steps + gathered_slack_steps) * gathered_step_bytes;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
