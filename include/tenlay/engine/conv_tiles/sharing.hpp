// How a convolution's tiles are shared among workers.
#pragma once

#include <cstdint>

#include "tenlay/engine/conv_tiles/layout.hpp"

namespace tenlay::detail {

/// An axis cut into parts of whole units, which differ by one unit at most.
struct even_cut {
  index_t size, unit, parts;

  /// @param most The longest that a part may be: whole units, or the whole axis.
  TENLAY_KEYED static constexpr even_cut of(index_t size, index_t unit, index_t most) noexcept {
    return {size, unit, ceil_div(size, most)};
  }

  TENLAY_KEYED constexpr index_t units() const noexcept { return ceil_div(size, unit); }
  TENLAY_KEYED constexpr index_t longest() const noexcept { return smaller(ceil_div(units(), parts) * unit, size); }
  /// Of a part, or of the one past the last.
  TENLAY_KEYED constexpr index_t start(index_t part) const noexcept {
    if (part == 0 || part == parts) return part == 0 ? 0 : size;
    const index_t whole = units() / parts;
    // The longer ones are spread, so that any run of parts has its share of them.
    return (part * whole + static_cast<index_t>(std::int64_t{part} * (units() % parts) / parts)) * unit;
  }
  TENLAY_KEYED constexpr void cut_into_multiple(index_t count) noexcept {
    parts = smaller(round_up(parts, count), units());
  }
};

/// Of the output. Channels count within a group.
struct conv_cuts {
  even_cut rows, columns, channels;
};

/// What a plan needs to know of an executor.
struct crew {
  TENLAY_KEYED constexpr crew(int count, bool awake = false) noexcept : workers(count), is_awake(awake) {}

  int workers;
  bool is_awake;
};

inline namespace TENLAY_ISA_KEY {

constexpr std::int64_t tile_count(const conv_cuts& cuts, index_t copies) noexcept {
  return std::int64_t{copies} * cuts.rows.parts * cuts.columns.parts * cuts.channels.parts;
}

/// The time that the last worker takes, in some unit. Each tile reads its weights and stages its input again.
constexpr std::int64_t makespan(const conv_layout& conv, const conv_cuts& cuts, index_t copies, int workers) noexcept {
  const std::int64_t tiles = tile_count(cuts, copies);
  const std::int64_t pixels = std::int64_t{cuts.rows.longest()} * cuts.columns.longest() + 8;
  return (tiles + workers - 1) / workers * pixels * (cuts.channels.longest() + (conv.depthwise ? 4 : 16));
}

/// Cuts further, until the workers have equal shares. Rows come first, since a worker then finds in its own cache those
/// that it made in the layer before.
constexpr conv_cuts shared_among(const conv_layout& conv, const conv_cuts& cuts, index_t copies, int workers) noexcept {
  conv_cuts best = cuts;
  std::int64_t least = INT64_MAX;
  for (index_t by_channels = 1; by_channels <= workers; by_channels *= 2) {
    conv_cuts next = cuts;
    next.channels.cut_into_multiple(by_channels);
    const index_t by_pixels = ceil_div(workers, by_channels);
    (next.rows.units() >= by_pixels ? next.rows : next.columns).cut_into_multiple(by_pixels);
    const std::int64_t span = makespan(conv, next, copies, workers);
    if (span < least) best = next, least = by_channels == 1 ? span - span / 8 : span;
  }
  return best;
}

/// How many times as long a layer takes as waking other threads does, which is about 3 microseconds, or 1 if they are
/// awake.
constexpr index_t wakings_in(const conv_layout& conv, const dims& output, crew threads) noexcept {
  const checked register_steps =
      checked(output[0]) * output[2] * output[3] * ceil_div(conv.outputs, conv.lanes) * (conv.work + 8);
  return (register_steps.overflowed() ? PTRDIFF_MAX : register_steps.value()) / (threads.is_awake ? 4000 : 16000);
}

/// Cuts each share into several, so that a fast worker can take some of a slow one's. That costs least along the
/// channels, since a worker keeps the input that it staged.
constexpr void cut_for_balance(conv_cuts& cuts, index_t copies, index_t wakings, int workers) noexcept {
  const std::int64_t wanted = smaller<std::int64_t>(std::int64_t{8} * workers, wakings / 2);
  while (2 * tile_count(cuts, copies) <= wanted) {
    const bool has_rows =
        cuts.rows.units() >= 2 * cuts.rows.parts && cuts.rows.longest() * cuts.columns.longest() >= 192;
    if (!has_rows && cuts.channels.units() < 2 * cuts.channels.parts) return;
    (has_rows && cuts.channels.units() < 8 * cuts.channels.parts ? cuts.rows : cuts.channels).parts *= 2;
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
