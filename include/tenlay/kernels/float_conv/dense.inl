// Windows by panels of weights, on the steps of a matrix product.

inline constexpr index_t float_panel = float_tile::vectors * lane_count;

/// One panel's part of a block.
struct panel_job {
  const float_windows& block;
  const float_target& target;
  const std::byte* panel;
  index_t channel;
  index_t fetch_step;  // The bytes of the next panel that a tile fetches at each of its steps.
};

/// @param fetched Where this tile's share of the next panel starts, from this one.
template <class Weight, int Pixels, int Vectors>
TENLAY_NOINLINE void multiply_window_tile(const panel_job& job, index_t first, index_t fetched) noexcept {
  const float_windows& block = job.block;
  const std::byte* windows[Pixels];
  fp32_lanes sums[Pixels * Vectors];
  TENLAY_UNROLL
  for (int p = 0; p < Pixels; ++p) windows[p] = block.pixels[first + p];
  TENLAY_UNROLL
  for (int i = 0; i < Pixels * Vectors; ++i)
    sums[i] = load_floats(job.target.biases + job.channel + i % Vectors * lane_count);

  const auto* weights = bytes_as<const Weight>(job.panel);
  const index_t fetch_step = job.fetch_step;
  const index_t* tap = block.taps;
  do {
    index_t at = *tap;
    const index_t end = at + 4 * block.steps;
    do {
      fp32_lanes right[Vectors];
      TENLAY_UNROLL
      for (int v = 0; v < Vectors; ++v) right[v] = load_floats(weights + v * lane_count);
      add_products<float_products, Vectors>(
          sums, 0, [&](int p) { return windows[p] + at; }, right);
      if constexpr (!small_core && lane_count > 1) prefetch<2>(job.panel, fetched);
      fetched += fetch_step;
      weights += Vectors * lane_count;
      at += 4;
    } while (at != end);
  } while (++tap != block.taps + block.tap_count);
  write_sums<Vectors>(sums, Pixels, job.target, {0, first, job.channel});
}

template <class Weight, int Pixels, int Vectors>
TENLAY_ALWAYS_INLINE void multiply_tile_of(index_t pixels, const panel_job& job, index_t first,
                                           index_t fetched) noexcept {
  if constexpr (Pixels > 1) {
    if (pixels < Pixels) return multiply_tile_of<Weight, Pixels - 1, Vectors>(pixels, job, first, fetched);
  }
  multiply_window_tile<Weight, Pixels, Vectors>(job, first, fetched);
}

/// Tiles that are one short keep the multipliers as busy as whole ones, and a last of one or two pixels would not.
constexpr index_t next_tile_pixels(index_t left) noexcept {
  constexpr index_t most = float_tile::rows;
  return left <= most ? left : left < 2 * most ? (left + 1) / 2 : left % most == 0 ? most : most - 1;
}

/// Pixels [first, end) by one panel. In a network, weights come from L3 or memory, so the tiles fetch the next panel
/// between them.
template <class Weight, int Vectors = float_tile::vectors>
TENLAY_ALWAYS_INLINE void multiply_panel(const panel_job& job, index_t first, index_t end) noexcept {
  if constexpr (Vectors > 1) {
    if (job.target.channels - job.channel <= (Vectors - 1) * lane_count)
      return multiply_panel<Weight, Vectors - 1>(job, first, end);
  }
  const index_t steps = job.block.tap_count * job.block.steps;
  for (index_t fetched = steps * Vectors * lane_count * index_t{sizeof(Weight)}; first < end;
       fetched += steps * job.fetch_step) {
    const index_t pixels = next_tile_pixels(end - first);
    multiply_tile_of<Weight, float_tile::rows, Vectors>(pixels, job, first, fetched);
    first += pixels;
  }
}

template <class Weight>
constexpr index_t fetch_step_for(index_t pixels) noexcept {
  return ceil_div(float_panel * index_t{sizeof(Weight)}, ceil_div(pixels, float_tile::rows));
}

/// Where all the panels stay in L1, a few pixels go through all of them, so that the output is written in order.
template <class Weight>
void multiply_windows(const float_windows& block, const float_target& target) noexcept {
  constexpr index_t resident_bytes = 24576;
  const index_t channel_bytes = block.tap_count * block.steps * index_t{sizeof(Weight)};
  const bool is_resident = target.channels > float_panel && channel_bytes * target.channels <= resident_bytes;
  panel_job job{block, target, nullptr, 0, is_resident ? 0 : fetch_step_for<Weight>(block.pixel_count)};
  for (index_t first = 0; first < block.pixel_count;) {
    const index_t end = is_resident ? first + next_tile_pixels(block.pixel_count - first) : block.pixel_count;
    for (job.channel = 0; job.channel < target.channels; job.channel += float_panel) {
      job.panel = block.panels + job.channel * channel_bytes;
      multiply_panel<Weight>(job, first, end);
    }
    first = end;
  }
}
