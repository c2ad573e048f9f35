// Packs weights for a split kernel: what keeps to the budget goes in the panel, and the rest in its corrections.
#pragma once

#include <cstdint>

#include "tenlay/engine/conv/constants.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// What weights add up to in each of a step's two lanes, for each sign, in 16 bits each.
class lane_loads {
 public:
  void add(int position, int weight) noexcept {
    bits_ += static_cast<std::uint64_t>(magnitude(weight)) << shift(position, weight);
  }
  void remove(int position, int weight) noexcept {
    bits_ -= static_cast<std::uint64_t>(magnitude(weight)) << shift(position, weight);
  }
  /// The load that such a weight is part of.
  int with(int position, int weight) const noexcept {
    return static_cast<int>(bits_ >> shift(position, weight) & 0xFFFFU);
  }
  bool fit() const noexcept { return (bits_ & ~(std::uint64_t{0x1000100010001} * lane_budget)) == 0; }

  void add(const lane_loads& more) noexcept { bits_ += more.bits_; }

 private:
  static_assert((lane_budget & (lane_budget + 1)) == 0);
  static int shift(int position, int weight) noexcept { return (position & 2) * 16 + (weight < 0 ? 16 : 0); }

  std::uint64_t bits_ = 0;
};

/// A part of one step's weights.
struct correction_term {
  std::int8_t weights[4];
  int step;   // 0 or 1.
  int total;  // Of their magnitudes.
  lane_loads loads;
};

/// As much of the excess of two steps as one term can take from this one.
inline correction_term excess_in(const int (&weights)[8], int step, lane_loads loads) noexcept {
  correction_term term{{}, step, 0, {}};
  TENLAY_UNROLL
  for (int i = 0; i < 4; ++i) {
    const int weight = weights[4 * step + i];
    const int most = smaller(magnitude(weight), lane_budget - term.loads.with(i, weight));
    const int size = clamped(loads.with(i, weight) - lane_budget, 0, most);
    const int part = weight < 0 ? -size : size;
    term.weights[i] = static_cast<std::int8_t>(part);
    term.total += size;
    term.loads.add(i, part);
    loads.remove(i, part);
  }
  return term;
}

/// Takes a panel's channels side by side, so that their corrections alternate and none waits for the one before it.
class panel_splitter {
 public:
  /// @param panel Has its biases, and zeros after them.
  panel_splitter(const conv_weights& packed, std::byte* panel, index_t width) noexcept
      : panel_(panel),
        width_(width),
        list_(panel + corrections_offset(packed.taps * packed.steps, width)),
        capacity_((panel + width * packed.channel_bytes - list_) / index_t{sizeof(conv_correction)}) {}

  /// A channel's weights in this step and the next, of up to nine bits. It uses them up.
  void add(index_t channel, index_t step, int (&weights)[8]) noexcept {
    lane_loads loads;
    TENLAY_UNROLL
    for (int i = 0; i < 8; ++i) loads.add(i, weights[i]);
    while (!loads.fit()) {
      const correction_term first = excess_in(weights, 0, loads);
      const correction_term second = excess_in(weights, 1, loads);
      const correction_term& taken = second.total > first.total ? second : first;
      for (int i = 0; i < 4; ++i) weights[4 * taken.step + i] -= taken.weights[i], loads.remove(i, taken.weights[i]);
      list(channel, step + taken.step, taken);
    }
    TENLAY_UNROLL
    for (int i = 0; i < 8; ++i)
      write(panel_ + 4 * ((1 + step + i / 4) * width_ + channel) + i % 4, static_cast<std::int8_t>(weights[i]));
  }

  index_t corrections() const noexcept { return count_; }
  /// Whether they have had room.
  bool fits() const noexcept { return count_ <= capacity_; }

 private:
  /// A channel's last correction.
  struct open_correction {
    std::byte* place = nullptr;
    std::size_t terms = conv_correction::terms;
    lane_loads loads;
  };

  static std::uint16_t place_of(index_t step) noexcept {
    return static_cast<std::uint16_t>(step * gathered_step_bytes / conv_correction::unit);
  }

  void list(index_t channel, index_t step, const correction_term& term) noexcept {
    open_correction& open = open_[channel];
    open.loads.add(term.loads);
    if (open.terms == conv_correction::terms || !open.loads.fit()) {
      if (++count_ > capacity_) return;
      open = {list_ + (count_ - 1) * index_t{sizeof(conv_correction)}, 0, term.loads};
      write(open.place + offsetof(conv_correction, channel), place_of(channel));
      write(list_ - 4, static_cast<std::int32_t>(count_));
    }
    std::memcpy(open.place + open.terms * sizeof(term.weights), term.weights, sizeof(term.weights));
    write(open.place + offsetof(conv_correction, steps) + open.terms++ * sizeof(std::uint16_t), place_of(step));
  }

  std::byte* panel_;
  index_t width_;
  std::byte* list_;
  index_t capacity_, count_ = 0;
  open_correction open_[split_panel];
};

/// Where the values of a window's steps lie in a filter, in order.
class filter_walk {
 public:
  explicit filter_walk(const conv_state& conv) noexcept : packed_(conv.packed), strides_(conv.constants.strides) {}

  /// @return False for a value that pads a run or the window.
  bool next(index_t& offset) noexcept {
    const index_t width = packed_.sliding.width.kernel;
    const bool is_weight = y_ < packed_.sliding.height.kernel && !run_is_over_;
    offset = is_weight ? input_ * strides_[1] + y_ * strides_[2] + x_ * strides_[3] : 0;
    if (is_weight && ++input_ == packed_.group_inputs) {
      input_ = 0;
      if (++x_ == width) x_ = 0, ++y_;
      run_is_over_ = x_ == 0 || !packed_.joins_columns;
    }
    if (++position_ % 4 == 0) run_is_over_ = false;
    return is_weight;
  }

 private:
  const conv_weights& packed_;
  const index_t* strides_;
  index_t y_ = 0, x_ = 0, input_ = 0, position_ = 0;
  bool run_is_over_ = false;
};

/// @param live A bit for each channel from `first` on that has weights.
/// @return What splitting saves: see `split_saving`. If the corrections have no room, the lowest value.
inline std::int64_t pack_split(const conv_state& conv, index_t first, std::uint64_t live, std::byte* panel,
                               index_t width) noexcept {
  panel_splitter splitter(conv.packed, panel, width);
  filter_walk walk(conv);
  for (index_t step = 0; step < conv.packed.taps * conv.packed.steps && splitter.fits(); step += 2) {
    index_t offsets[8];
    int masks[8];
    for (int i = 0; i < 8; ++i) masks[i] = walk.next(offsets[i]) ? -1 : 0;
    for (index_t c = 0; c < width; ++c) {
      if ((live >> c & 1U) == 0) continue;
      const std::int8_t* const filter = conv.constants.weights + (first + c) * conv.constants.strides[0];
      int weights[8];
      TENLAY_UNROLL
      for (int i = 0; i < 8; ++i) weights[i] = (filter[offsets[i]] - conv.packed.weight_zero_point) & masks[i];
      splitter.add(c, step, weights);
    }
  }
  return splitter.fits() ? split_saving(conv.packed, width, splitter.corrections()) : INT64_MIN;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
