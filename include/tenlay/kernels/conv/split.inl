// The loops of a split kernel. Included once in each tier's namespace and target region, after windows.inl.
//
// V is as there, but has no `dot`. It has `pair_sums`, which multiplies unsigned bytes by signed ones and adds each two
// products in 16 bits, `widened_pairs` and `widened_in_place`, which add each two of those in 32, `add`,
// `accumulated`, `load_lanes` and the zips.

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
    for (std::size_t term = 0; term < conv_correction::terms; ++term) {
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

/// The products of all steps, for Pixels pixels. @param ahead From each two steps' weights to a line of a later call's.
template <class V, int Pixels, int Vectors>
TENLAY_ALWAYS_INLINE void split_tile(const std::byte* inputs, const split_block& block, const std::byte* corrected,
                                     index_t ahead, std::int32_t* out) noexcept {
  constexpr index_t lanes = V::bytes / 4;
  typename V::ints sums[Vectors][4];
  TENLAY_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    TENLAY_UNROLL
    for (int c = 0; c < 4; ++c)
      sums[v][c] = V::load_lanes(corrected + (v * lanes + c) * gathered_step_bytes, 4 * gathered_step_bytes);
    transpose_words<V>(sums[v]);
  }
  const std::byte* weights = block.panel + Vectors * V::bytes;
  const std::byte* const end = inputs + block.steps * gathered_step_bytes;
  do {
    typename V::ints both[2 * Vectors];
    TENLAY_UNROLL
    for (int i = 0; i < 2 * Vectors; ++i) both[i] = V::load(weights + i * V::bytes);
    settle<V>(both);
    TENLAY_UNROLL
    for (int p = 0; p < Pixels; ++p) {
      typename V::ints x[2] = {V::broadcast32(inputs + index_t{4} * p),
                               V::broadcast32(inputs + index_t{4} * p + gathered_step_bytes)};
      settle<V>(x);
      TENLAY_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const auto pairs = V::template add<2>(V::pair_sums(x[0], both[v]), V::pair_sums(x[1], both[Vectors + v]));
        sums[v][p] = V::accumulated(sums[v][p], V::widened_in_place(pairs));
      }
    }
    prefetch<2>(weights, ahead);
    weights += 2 * V::bytes * Vectors;
    inputs += 2 * gathered_step_bytes;
  } while (inputs < end);
  TENLAY_UNROLL
  for (int i = 0; i < Pixels * Vectors; ++i)
    V::store(out + i / Vectors * split_panel + i % Vectors * lanes, sums[i % Vectors][i / Vectors]);
}

/// It may write the sums of one more pixel.
template <class V, int Vectors = split_panel * 4 / V::bytes>
TENLAY_NOINLINE void multiply_split(const split_block& given) noexcept {
  constexpr index_t lanes = V::bytes / 4;
  if constexpr (Vectors > 1) {
    if (given.channels <= (Vectors - 1) * lanes) return multiply_split<V, Vectors - 1>(given);
  }
  const split_block block = given;
  alignas(cache_line) std::byte corrected[Vectors * lanes * gathered_step_bytes + 4];
  for (index_t pixel = 0; pixel < block.pixel_count; pixel += 4) {
    const index_t left = block.pixel_count - pixel;
    const index_t within = pixel % gathered_pixels;
    const std::byte* const inputs =
        block.gathered + pixel / gathered_pixels * gathered_block_bytes(block.steps) + 4 * within;
    if (within == 0)
      (left > lanes ? correct<V, gathered_pixels / lanes> : correct<V, 1>)(inputs, block.panel, block.steps,
                                                                           Vectors * lanes, corrected);
    // In a network, weights come from L3 or memory. Each four tiles bring in the next panel between them.
    const index_t ahead = block.next_panel + within / 4 % 2 * cache_line + within / 8 * block.steps * (V::bytes / 2);
    std::int32_t* const out = block.sums + pixel * split_panel;
    if (left > 2) {
      split_tile<V, 4, Vectors>(inputs, block, corrected + 4 * within, ahead, out);
    } else {
      for (index_t p = 0; p < left; ++p)
        split_tile<V, 1, Vectors>(inputs + 4 * p, block, corrected + 4 * (within + p), ahead, out + p * split_panel);
    }
  }
}

template <class V>
constexpr conv_kernel split_kernel(std::string_view name, const conv_kernel& plain) noexcept {
  conv_kernel kernel{name,        plain.needs,         plain.kind, V::format,       plain.lanes,
                     split_panel, stage_conv_input<V>, {},         plain.requantize};
  for (int finish = 0; finish < conv_finishes; ++finish) kernel.scale[finish] = plain.scale[finish];
  kernel.gather_windows = gather_windows<V>;
  kernel.multiply_split = multiply_split<V>;
  return kernel;
}
