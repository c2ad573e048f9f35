// The loops of a split kernel. Included once in each tier's namespace and target region, after windows.inl.
//
// V is as there, but has no `dot`. It has `pair_sums`, which multiplies unsigned bytes by signed ones and adds each two
// products in 16 bits, `widened_pairs`, which adds each two of those in 32, `add`, `accumulated`, `load_lanes` and the zips.

/// Four steps of a register's worth of pixels, or four channels of as many sums, change places within each 128 bits.
template <class V>
TENLAY_ALWAYS_INLINE void transpose_words(typename V::ints (&rows)[4]) noexcept {
  const typename V::ints low[2] = {V::template zip_low<4>(rows[0], rows[1]), V::template zip_low<4>(rows[2], rows[3])};
  const typename V::ints high[2] = {V::template zip_high<4>(rows[0], rows[1]),
                                    V::template zip_high<4>(rows[2], rows[3])};
  rows[0] = V::template zip_low<8>(low[0], low[1]);
  rows[1] = V::template zip_high<8>(low[0], low[1]);
  rows[2] = V::template zip_low<8>(high[0], high[1]);
  rows[3] = V::template zip_high<8>(high[0], high[1]);
}

template <class V>
void gather_windows(const conv_block& given, std::byte* gathered) noexcept {
  constexpr index_t lanes = V::bytes / 4;
  static_assert(lanes == 8, "a pixel is paired with the one that is four further on");
  const conv_block block = given;  // Stores of vectors could alias the original.
  const index_t block_bytes = gathered_block_bytes(block.tap_count * block.steps);
  for (index_t first = 0; first < block.pixel_count; first += lanes) {
    const std::byte* windows[lanes];
    TENLAY_UNROLL
    for (int p = 0; p < lanes; ++p) windows[p] = block.pixels[smaller(first + p, block.pixel_count - 1)];
    std::byte* const column = gathered + first / gathered_pixels * block_bytes + first % gathered_pixels * 4;
    for (index_t tap = 0; tap < block.tap_count; ++tap) {
      std::byte* to = column + tap * block.steps * gathered_step_bytes;
      const index_t end = block.taps[tap] + 4 * block.steps;
      for (index_t at = block.taps[tap]; at < end; at += 16) {
        typename V::ints rows[4];
        TENLAY_UNROLL
        for (int p = 0; p < 4; ++p) rows[p] = V::load_lanes(windows[p] + at, windows[p + 4] - windows[p]);
        transpose_words<V>(rows);
        TENLAY_UNROLL
        for (int step = 0; step < 4; ++step, to += gathered_step_bytes) V::store(to, rows[step]);
      }
    }
  }
}

/// Sets each channel's `sums` to its bias and its corrections, for this many registers of a block's pixels.
template <class V, int Registers>
TENLAY_NOINLINE void correct(const std::byte* inputs, const std::byte* panel, index_t steps, index_t width,
                             std::byte* sums) noexcept {
  for (index_t c = 0; c < width; ++c) {
    const typename V::ints bias = V::broadcast32(panel + 4 * c);
    TENLAY_UNROLL
    for (int r = 0; r < Registers; ++r) V::store(sums + c * gathered_step_bytes + r * V::bytes, bias);
  }
  const std::byte* next = panel + corrections_offset(steps, width);
  const std::byte* const end = next + read<std::int32_t>(next - 4) * index_t{sizeof(conv_correction)};
  const auto place = [&](std::size_t offset) { return read<std::uint16_t>(next + offset) * conv_correction::unit; };
  for (; next != end; next += sizeof(conv_correction)) {
    typename V::ints pairs[Registers];
    TENLAY_UNROLL
    for (int term = 0; term < conv_correction::terms; ++term) {
      const std::byte* const step = inputs + place(offsetof(conv_correction, steps) + term * sizeof(std::uint16_t));
      TENLAY_UNROLL
      for (int r = 0; r < Registers; ++r) {
        const auto own = V::pair_sums(V::load(step + r * V::bytes), V::broadcast32(next + 4 * term));
        pairs[r] = term == 0 ? own : V::template add<2>(pairs[r], own);
      }
    }
    std::byte* const channel = sums + place(offsetof(conv_correction, channel));
    TENLAY_UNROLL
    for (int r = 0; r < Registers; ++r) {
      std::byte* const own = channel + r * V::bytes;
      V::store(own, V::template add<4>(V::load(own), V::widened_pairs(pairs[r])));
    }
  }
}

/// Adds the products of all steps to the sums of Pixels pixels.
/// @param ahead From each two steps' weights to a line that a later call needs.
template <class V, int Pixels, int Vectors>
TENLAY_ALWAYS_INLINE void sum_split(const std::byte* inputs, const std::byte* weights, index_t steps, index_t ahead,
                                    typename V::ints (&sums)[Pixels][Vectors]) noexcept {
  const std::byte* const end = inputs + steps * gathered_step_bytes;
  do {
    prefetch<2>(weights, ahead);
    typename V::ints first[Vectors];
    typename V::ints second[Vectors];
    TENLAY_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      first[v] = V::load(weights + v * V::bytes);
      second[v] = V::load(weights + (Vectors + v) * V::bytes);
    }
    TENLAY_UNROLL
    for (int p = 0; p < Pixels; ++p) {
      const typename V::ints a = V::broadcast32(inputs + 4 * p);
      const typename V::ints b = V::broadcast32(inputs + 4 * p + gathered_step_bytes);
      TENLAY_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const typename V::ints pairs = V::template add<2>(V::pair_sums(a, first[v]), V::pair_sums(b, second[v]));
        sums[p][v] = V::accumulated(sums[p][v], V::widened_pairs(pairs));
      }
    }
    weights += 2 * Vectors * V::bytes;
    inputs += 2 * gathered_step_bytes;
  } while (inputs < end);
}

/// Finishes up to a block of pixels, whose `corrected` sums are there. Its first is pixel `first` of the target.
template <class V, conv_finish Finish, int Vectors>
TENLAY_ALWAYS_INLINE void multiply_block(const split_block& block, const std::byte* inputs, const std::byte* corrected,
                                         index_t first, const conv_writer<V, Finish, Vectors>& writer) noexcept {
  constexpr index_t lanes = V::bytes / 4;
  const index_t count = smaller(gathered_pixels, block.pixel_count - first);
  const std::byte* const weights = block.panel + Vectors * V::bytes;
  for (index_t p = 0; p < count; p += 4) {
    typename V::ints sums[4][Vectors];
    TENLAY_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      typename V::ints rows[4];
      TENLAY_UNROLL
      for (int c = 0; c < 4; ++c)
        rows[c] = V::load_lanes(corrected + (v * lanes + c) * gathered_step_bytes + 4 * p, 4 * gathered_step_bytes);
      transpose_words<V>(rows);
      TENLAY_UNROLL
      for (int i = 0; i < 4; ++i) sums[i][v] = rows[i];
    }
    // In a network, weights come from L3 or memory. The first tiles bring in the next panel and its corrections.
    const index_t tile = (first + p) / 4;
    const index_t ahead = block.next_panel + tile % 2 * cache_line + (tile / 2 == 1 ? block.steps * V::bytes / 2 : 0);
    if (count - p > 1) {
      sum_split<V>(inputs + 4 * p, weights, block.steps, ahead, sums);
    } else {
      typename V::ints alone[1][Vectors];
      TENLAY_UNROLL
      for (int v = 0; v < Vectors; ++v) alone[0][v] = sums[0][v];
      sum_split<V>(inputs + 4 * p, weights, block.steps, ahead, alone);
      TENLAY_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[0][v] = alone[0][v];
    }
    writer.write(sums, 0, first + p, count - p);
  }
}

template <class V, conv_finish Finish, int Vectors>
TENLAY_NOINLINE void multiply_split(const split_block& given, const conv_target& target) noexcept {
  constexpr index_t lanes = V::bytes / 4;
  if constexpr (Vectors > 1) {
    if (target.channels <= (Vectors - 1) * lanes) return multiply_split<V, Finish, Vectors - 1>(given, target);
  }
  const split_block block = given;
  const conv_writer<V, Finish, Vectors> writer(target);
  const std::byte* inputs = block.gathered;
  for (index_t first = 0; first < block.pixel_count; first += gathered_pixels) {
    alignas(cache_line) std::byte corrected[Vectors * lanes * gathered_step_bytes];
    const auto start = block.pixel_count - first > lanes ? correct<V, gathered_pixels / lanes> : correct<V, 1>;
    start(inputs, block.panel, block.steps, Vectors * lanes, corrected);
    multiply_block(block, inputs, corrected, first, writer);
    inputs += gathered_block_bytes(block.steps);
  }
}

template <class V, int Vectors>
constexpr conv_kernel split_kernel(std::string_view name, isa needs) noexcept {
  constexpr index_t lanes = V::bytes / 4;
  static_assert(Vectors * lanes <= widest_split_panel);
  conv_kernel kernel{name, needs, conv_kind::dense, V::format, lanes, Vectors * lanes, stage_conv_input<V>, {}};
  kernel.requantize = V::template requantize<1>;
  kernel.gather = gather_windows<V>;
  kernel.loops[0].multiply_split = multiply_split<V, conv_finish::sums, Vectors>;
  kernel.loops[1].multiply_split = multiply_split<V, conv_finish::fp32, Vectors>;
  kernel.loops[2].multiply_split = multiply_split<V, conv_finish::fixed_point, Vectors>;
  return kernel;
}
