// Windows by panels of weights, on the steps of a matrix product.

inline constexpr index_t float_panel = float_tile::vectors * lane_count;

/// One panel's part of a block.
struct panel_job {
  const float_windows& block;
  const float_target& target;
  const std::byte* panel;
  index_t channel;
  index_t fetch_step;  // The bytes of the next panel that a tile fetches at each of its steps.
  index_t fetched;     // How far from this panel's start the tiles have got.
};

/// Pixels [first, end), which are whole tiles.
template <class Weight, int Pixels, int Vectors>
TENLAY_NOINLINE void multiply_window_tiles(panel_job& job, index_t first, index_t end) noexcept {
  const float_windows block = job.block;
  const sum_writer writer(job.target, {0, 0, job.channel});
  const float* const biases = job.target.biases + job.channel;
  const auto* const panel = bytes_as<const Weight>(job.panel);
  const index_t fetch_step = job.fetch_step;
  auto fetched = reinterpret_cast<std::uintptr_t>(panel) + static_cast<std::uintptr_t>(job.fetched);
  job.fetched += (end - first) / Pixels * block.tap_count * block.steps * fetch_step;
  for (; first != end; first += Pixels) {
    const std::byte* windows[Pixels];
    fp32_lanes sums[Pixels * Vectors];
    TENLAY_UNROLL
    for (int p = 0; p < Pixels; ++p) windows[p] = block.pixels[first + p];
    TENLAY_UNROLL
    for (int i = 0; i < Pixels * Vectors; ++i) sums[i] = load_floats(biases + i % Vectors * lane_count);
    const Weight* weights = panel;
    const index_t* tap = block.taps;
    do {
      index_t at = *tap;
      const index_t run_end = at + 4 * block.steps;
      do {
        fp32_lanes right[Vectors];
        TENLAY_UNROLL
        for (int v = 0; v < Vectors; ++v) right[v] = load_floats(weights + v * lane_count);
        add_products<float_products, Vectors>(
            sums, 0, [&](int p) { return windows[p] + at; }, right);
        if constexpr (Vectors == float_tile::vectors && !small_core && lane_count > 1)
          prefetch<2>(nullptr, static_cast<index_t>(fetched));
        fetched += static_cast<std::uintptr_t>(fetch_step);
        weights += Vectors * lane_count;
        at += 4;
      } while (at != run_end);
    } while (++tap != block.taps + block.tap_count);
    writer.write<Vectors>(sums, Pixels, first, 0);
  }
}

/// A narrow tile has more pixels, so that its sums still hide the latency of a multiply-add.
template <int Vectors>
inline constexpr int tile_pixels = Vectors > 1                 ? float_tile::rows
                                   : float_tile::registers > 8 ? 8
                                                               : 4;

/// Pixels [first, end) by one panel.
template <class Weight, int Vectors = float_tile::vectors, int Pixels = tile_pixels<Vectors>>
TENLAY_ALWAYS_INLINE void multiply_panel(panel_job& job, index_t first, index_t end) noexcept {
  if constexpr (Vectors > 1 && Pixels == tile_pixels<Vectors>) {
    if (job.target.channels - job.channel <= (Vectors - 1) * lane_count)
      return multiply_panel<Weight, Vectors - 1>(job, first, end);
  }
  const index_t middle = first + in_whole_tiles<Pixels>(end - first);
  if (first < middle) multiply_window_tiles<Weight, Pixels, Vectors>(job, first, middle);
  if constexpr (Pixels > 1) {
    if (middle < end) multiply_panel<Weight, Vectors, Pixels - 1>(job, middle, end);
  }
}

/// In a network, weights come from L3 or memory, so the tiles of a panel fetch the next one between them.
template <class Weight>
constexpr index_t fetch_step_for(index_t pixels) noexcept {
  return ceil_div(float_panel * index_t{sizeof(Weight)}, ceil_div(pixels, float_tile::rows));
}

template <class Weight>
void multiply_windows(const float_windows& block, const float_target& target) noexcept {
  const index_t panel_bytes = block.tap_count * block.steps * float_panel * index_t{sizeof(Weight)};
  panel_job job{block, target, nullptr, 0, fetch_step_for<Weight>(block.pixel_count), 0};
  for (; job.channel < target.channels; job.channel += float_panel) {
    job.panel = block.panels + job.channel / float_panel * panel_bytes;
    job.fetched = panel_bytes;
    multiply_panel<Weight>(job, 0, block.pixel_count);
  }
}
