// Winograd's method, one register of channels at a time.

/// From the inputs along one side of a patch to its positions.
TENLAY_ALWAYS_INLINE void to_positions(fp32_lanes (&d)[4]) noexcept {
  const fp32_lanes one = d[1];
  d[0] -= d[2];
  d[3] -= one;
  d[1] = d[2] + one;
  d[2] -= one;
}

TENLAY_ALWAYS_INLINE void to_positions(fp32_lanes (&d)[6]) noexcept {
  constexpr float a = winograd_near;
  constexpr float b = winograd_far;
  const fp32_lanes even[] = {fused(d[2], splat(-b * b), d[4]), fused(d[2], splat(-a * a), d[4])};
  const fp32_lanes odd[] = {fused(d[1], splat(-b * b), d[3]), fused(d[1], splat(-a * a), d[3])};
  d[0] = fused(d[0], splat(a * a * b * b), fused(d[2], splat(-a * a - b * b), d[4]));
  d[5] = fused(d[1], splat(a * a * b * b), fused(d[3], splat(-a * a - b * b), d[5]));
  d[1] = fused(odd[0], splat(a), even[0]);
  d[2] = fused(odd[0], splat(-a), even[0]);
  d[3] = fused(odd[1], splat(b), even[1]);
  d[4] = fused(odd[1], splat(-b), even[1]);
}

/// From the products along one side to its outputs.
TENLAY_ALWAYS_INLINE void to_outputs(const fp32_lanes (&m)[4], fp32_lanes (&y)[2]) noexcept {
  y[0] = m[0] + (m[1] + m[2]);
  y[1] = m[3] + (m[1] - m[2]);
}

TENLAY_ALWAYS_INLINE void to_outputs(const fp32_lanes (&m)[6], fp32_lanes (&y)[4]) noexcept {
  constexpr float a = winograd_near;
  constexpr float b = winograd_far;
  const fp32_lanes even[] = {m[1] + m[2], m[3] + m[4]};
  const fp32_lanes odd[] = {m[1] - m[2], m[3] - m[4]};
  y[0] = m[0] + (even[0] + even[1]);
  y[1] = fused(odd[0], splat(a), odd[1] * b);
  y[2] = fused(even[0], splat(a * a), even[1] * (b * b));
  y[3] = fused(odd[0], splat(a * a * a), fused(odd[1], splat(b * b * b), m[5]));
}

template <int Side>
TENLAY_ALWAYS_INLINE void transform_float_patch(const float* from, index_t row_floats, index_t pixel_floats, float* to,
                                                index_t pitch) noexcept {
  fp32_lanes across[Side][Side];
  for (int y = 0; y < Side; ++y, from += row_floats) {
    fp32_lanes line[Side];
    TENLAY_UNROLL
    for (int x = 0; x < Side; ++x) line[x] = load_floats(from + x * pixel_floats);
    to_positions(line);
    TENLAY_UNROLL
    for (int x = 0; x < Side; ++x) across[x][y] = line[x];
  }
  for (int x = 0; x < Side; ++x, to += Side * pitch) {
    fp32_lanes line[Side];
    TENLAY_UNROLL
    for (int y = 0; y < Side; ++y) line[y] = across[x][y];
    to_positions(line);
    TENLAY_UNROLL
    for (int y = 0; y < Side; ++y) store_floats(to + y * pitch, line[y]);
  }
}

/// Positions go by their column, and then their row.
template <int Patch>
void transform_float_patches(const float_patches& given) noexcept {
  const float_patches block = given;
  float* to = block.transformed;
  for (index_t y = 0; y < block.rows; y += Patch) {
    for (index_t x = 0; x < block.columns; x += Patch, to += block.run_floats) {
      const float* const from = block.staged + y * block.row_floats + x * block.channels;
      for (index_t c = 0; c < block.channels; c += lane_count)
        transform_float_patch<Patch + 2>(from + c, block.row_floats, block.channels, to + c, block.position_floats);
    }
  }
}

/// One output, as a plain loop sums it. @param width Of the channel's panel.
TENLAY_NOINLINE inline fp32_lanes plain_sum(const float_patches& block, float_place at, index_t width,
                                            const float* biases) noexcept {
  fp32_lanes sum = load_floats(biases + at.channel);
  const index_t run = 3 * block.channels;
  const index_t within = at.channel % float_panel;
  const float* weights = block.plain_panels + (at.channel - within) * 3 * run + within;
  for (index_t y = 0; y < 3; ++y) {
    const float* const from = block.staged + (at.row + y) * block.row_floats + at.column * block.channels;
    for (index_t i = 0; i < run; ++i, weights += width) sum = fused(splat(from[i]), load_floats(weights), sum);
  }
  return sum;
}

/// The transforms spread an infinity or a NaN over their whole patch, so such a patch is summed again without them.
template <int Patch>
TENLAY_ALWAYS_INLINE void write_float_patch(const float_patches& block, const float* products, index_t pitch,
                                            index_t width, const float_target& target, float_place at) noexcept {
  constexpr int side = Patch + 2;
  fp32_lanes down[Patch][side];
  for (int x = 0; x < side; ++x, products += side * pitch) {
    fp32_lanes line[side];
    fp32_lanes outputs[Patch];
    TENLAY_UNROLL
    for (int y = 0; y < side; ++y) line[y] = load_floats(products + y * pitch);
    to_outputs(line, outputs);
    TENLAY_UNROLL
    for (int y = 0; y < Patch; ++y) down[y][x] = outputs[y];
  }
  const fp32_lanes bias = load_floats(target.biases + at.channel);
  const index_t columns = smaller<index_t>(Patch, block.columns - at.column);
  for (index_t y = 0; y < smaller<index_t>(Patch, block.rows - at.row); ++y) {
    fp32_lanes sums[Patch];
    to_outputs(down[y], sums);
    fp32_lanes all{};
    TENLAY_UNROLL
    for (int x = 0; x < Patch; ++x) all += sums[x], sums[x] += bias;
    if (is_rare(!are_finite(all))) {
      TENLAY_UNROLL
      for (int x = 0; x < Patch; ++x)
        sums[x] = plain_sum(block, {at.row + y, at.column + x, at.channel}, width, target.biases);
    }
    sum_writer(target, {at.row + y, at.column, at.channel}).write<1>(sums, columns, 0, 0);
  }
}

template <int Patch>
TENLAY_NOINLINE void write_float_patches(const float_patches& given, index_t pitch, index_t first, index_t width,
                                         const float_target& given_target) noexcept {
  const float_patches block = given;
  const float_target target = given_target;
  const float* products = block.products;
  for (index_t y = 0; y < block.rows; y += Patch) {
    for (index_t x = 0; x < block.columns; x += Patch, products += float_panel) {
      for (index_t c = 0; c < width; c += lane_count)
        write_float_patch<Patch>(block, products + c, pitch, width, target, {y, x, first + c});
    }
  }
}

/// Each panel makes a product of matrices for each position.
template <int Patch>
void multiply_float_patches(const float_patches& block, const float_target& target) noexcept {
  constexpr float zeros[float_panel] = {};
  const index_t patches = ceil_div(block.rows, Patch) * ceil_div(block.columns, Patch);
  const index_t pitch = float_product_pitch(patches, float_panel);
  const std::byte* runs[most_float_patches];
  for (index_t p = 0; p < patches; ++p) runs[p] = bytes_as<const std::byte>(block.transformed + p * block.run_floats);
  index_t tap = 0;
  const float_windows windows{runs, patches, &tap, 1, block.channels, nullptr};
  float_target products{{nullptr, 0, float_panel}, {}, zeros, 0, {}};
  panel_job job{windows, products, bytes_as<const std::byte>(block.panels), 0, fetch_step_for<float>(patches), 0};
  for (index_t first = 0; first < target.channels; first += float_panel) {
    products.channels = smaller(float_panel, round_up(target.channels - first, lane_count));
    for (index_t position = 0; position < float_positions(Patch); ++position) {
      tap = 4 * position * block.position_floats;
      products.output.data = block.products + position * pitch;
      job.fetched = 4 * block.channels * products.channels;
      multiply_panel<float>(job, 0, patches);
      job.panel += 4 * block.channels * products.channels;
    }
    write_float_patches<Patch>(block, pitch, first, products.channels, target);
  }
}
