// Depthwise windows: a few neighbouring pixels at a time go through all their channels.

inline constexpr int most_sliding_pixels = float_tile::registers > 8 ? 8 : 4;

/// Adds one tap's run to each window. @param advance Pointers between windows, if Stride is 0.
template <int Width, int Stride, int Pixels>
TENLAY_ALWAYS_INLINE void add_run(fp32_lanes (&sums)[Pixels], const float* const* run, index_t advance, index_t channel,
                                  const float* weights) noexcept {
  fp32_lanes right[Width];
  TENLAY_UNROLL
  for (int x = 0; x < Width; ++x) right[x] = load_floats(weights + x * lane_count);
  constexpr int stride = larger(Stride, 1);
  TENLAY_UNROLL
  for (int column = 0; column < (Pixels - 1) * stride + Width; ++column) {
    const fp32_lanes values = load_floats(run[Stride == 0 ? column * advance : column] + channel);
    TENLAY_UNROLL
    for (int x = 0; x < Width; ++x) {
      const int p = (column - x) / stride;
      if (column >= x && p * stride == column - x && p < Pixels)
        sums[p] = float_tile::multiply_add(sums[p], values, right[x]);
    }
  }
}

/// Columns [first, end) of a row, which are whole tiles.
template <int Width, int Stride, int Pixels>
TENLAY_NOINLINE void slide_tiles(const float_slide& given, const float_target& target, index_t row, index_t first,
                                 index_t end) noexcept {
  const float_slide block = given;  // Stores of vectors could alias the original.
  const sum_writer writer(target, {row, 0, 0});
  const float* const biases = target.biases;
  const index_t channels = target.channels;
  for (index_t x = first; x < end; x += Pixels) {
    const float* const* const window = block.first_window + row * block.row_advance + x * block.column_advance;
    const float* weights = block.panels;
    for (index_t channel = 0; channel < channels; channel += lane_count) {
      fp32_lanes sums[Pixels];
      TENLAY_UNROLL
      for (int p = 0; p < Pixels; ++p) sums[p] = load_floats(biases + channel);
      const index_t* tap = block.taps;
      do {
        add_run<Width, Stride>(sums, bytes_as<const float* const>(bytes_as<const std::byte>(window) + *tap),
                               block.column_advance, channel, weights);
        weights += Width * lane_count;
      } while (++tap != block.taps + block.tap_count);
      writer.write<1>(sums, Pixels, x, channel);
    }
  }
}

/// Covers the columns from `first` on with tiles of Pixels, and then of fewer.
template <int Width, int Stride, int Pixels = most_sliding_pixels>
TENLAY_ALWAYS_INLINE void slide_row(const float_slide& block, const float_target& target, index_t row,
                                    index_t first) noexcept {
  const index_t end = first + in_whole_tiles<Pixels>(block.columns - first);
  if (first < end) slide_tiles<Width, Stride, Pixels>(block, target, row, first, end);
  if constexpr (Pixels > 1) {
    if (end < block.columns) slide_row<Width, Stride, Pixels - 1>(block, target, row, end);
  }
}

template <int Width, int Stride>
void slide_rows(const float_slide& block, const float_target& target) noexcept {
  for (index_t row = 0; row < block.rows; ++row) slide_row<Width, Stride>(block, target, row, 0);
}

inline void slide_floats(const float_slide& block, const float_target& target) noexcept {
  const bool skips = block.column_advance == 2;
  switch (block.width) {
    case 3: return (skips ? slide_rows<3, 2> : slide_rows<3, 1>)(block, target);
    case 5: return (skips ? slide_rows<5, 2> : slide_rows<5, 1>)(block, target);
    case 7: return slide_rows<7, 1>(block, target);
    default: return slide_rows<1, 0>(block, target);
  }
}
