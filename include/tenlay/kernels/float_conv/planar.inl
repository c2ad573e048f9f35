// 1x1 layers between planar tensors. Each sum has the steps that it has in any other layout.

inline constexpr int planar_channels = 4;
/// How many columns ahead both sides are fetched. They are too many streams for a CPU to follow.
inline constexpr index_t planar_lead = 48;

/// Four channels of some pixels. @param staged Their inputs, a row of Vectors for each.
/// @param ahead Into the input, at lines that a later tile needs.
template <int Vectors>
TENLAY_ALWAYS_INLINE void multiply_planar_tile(const planar_block& block, index_t inputs, const float* staged,
                                               const float* ahead, float_place at) noexcept {
  const index_t within = at.channel % float_panel;
  const index_t width = smaller(float_panel, round_up(block.channels - (at.channel - within), lane_count));
  const float* weights = block.panels + (at.channel - within) * inputs + within;
  fp32_lanes sums[planar_channels * Vectors];
  TENLAY_UNROLL
  for (int i = 0; i < planar_channels * Vectors; ++i) sums[i] = splat(block.biases[at.channel + i / Vectors]);
  const index_t line = at.channel / planar_channels;
  const index_t fetch_step = line * 16 < Vectors * lane_count ? 4 * block.input.plane_stride : 0;
  index_t fetched = 4 * planar_lead + (fetch_step == 0 ? 0 : line * 64);
  for (const float* const end = staged + inputs * Vectors * lane_count; staged != end; staged += Vectors * lane_count) {
    fp32_lanes right[Vectors];
    TENLAY_UNROLL
    for (int v = 0; v < Vectors; ++v) right[v] = load_floats(staged + v * lane_count);
    add_products<float_products, Vectors>(
        sums, 0, [&](int c) { return bytes_as<const std::byte>(weights + c); }, right);
    prefetch<2>(ahead, fetched);
    fetched += fetch_step;
    weights += width;
  }
  // To the writer, a plane is a pixel and its columns are channels.
  const auto as_pixels = [](const auto& side) {
    return float_pixels<std::remove_pointer_t<decltype(side.data)>>{side.data, side.row_stride, side.plane_stride};
  };
  const sum_writer writer({as_pixels(block.output), as_pixels(block.residual), nullptr, block.columns, block.bounds},
                          {at.row, 0, 0});
  writer.write<Vectors>(sums, smaller<index_t>(planar_channels, block.channels - at.channel), at.channel, at.column);
  constexpr int lines = planar_channels * ceil_div(Vectors * lane_count, 16);
  TENLAY_UNROLL
  for (int i = 0; i < lines; ++i)
    prefetch<2>(block.output.data,
                4 * (at.row * block.output.row_stride + (at.channel + i % planar_channels) * block.output.plane_stride +
                     at.column + planar_lead) +
                    index_t{i} / planar_channels * 64);
}

/// Columns [first, end), in strips of Vectors registers. A strip is staged, since planes that are a multiple of a page
/// apart would push each other out of L1.
template <int Vectors>
TENLAY_NOINLINE void multiply_planar_row(const planar_block& given, index_t inputs, index_t row, index_t first,
                                         index_t end) noexcept {
  const planar_block block = given;  // Stores of vectors could alias the original.
  constexpr index_t strip = Vectors * lane_count;
  alignas(64) float staged[most_planar_inputs * strip];
  for (; first < end; first += strip) {
    const float* const from = block.input.data + row * block.input.row_stride + first;
    for (index_t k = 0; k < inputs; ++k) {
      TENLAY_UNROLL
      for (index_t i = 0; i < strip; i += lane_count)
        store_floats(staged + k * strip + i,
                     load_first(from + k * block.input.plane_stride + i,
                                i + lane_count == strip ? block.columns - first - i : lane_count));
    }
    for (index_t c = 0; c < block.channels; c += planar_channels)
      multiply_planar_tile<Vectors>(block, inputs, staged, from, {row, first, c});
  }
}

template <int Vectors>
TENLAY_ALWAYS_INLINE void multiply_planar_strips(const planar_block& block, index_t inputs, index_t row,
                                                 index_t first) noexcept {
  const index_t end = first + lane_count * in_whole_tiles<Vectors>(ceil_div(block.columns - first, lane_count));
  if (first < end) multiply_planar_row<Vectors>(block, inputs, row, first, end);
  if constexpr (Vectors > 1) {
    if (end < block.columns) multiply_planar_strips<Vectors - 1>(block, inputs, row, end);
  }
}

template <int Lanes>
void multiply_float_planes(const planar_block& block, index_t inputs) noexcept {
  constexpr int vectors = smaller<int>(float_tile::rows * float_tile::vectors / planar_channels, 48 / Lanes);
  for (index_t row = 0; row < block.rows; ++row) multiply_planar_strips<vectors>(block, inputs, row, 0);
}
