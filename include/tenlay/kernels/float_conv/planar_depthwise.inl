// Depthwise layers between planar tensors. Each sum has the steps that it has in any other layout.

/// Some rows of the output, for windows of Side by Side. Each channel's part of the input is staged with its padding.
template <int Lanes, int Side, int Stride>
class planar_band {
 public:
  static index_t most_rows(index_t columns) noexcept { return room / pitch_for(columns) / Stride - open + 1; }

  planar_band(const planar_block& block, const planar_windows& windows, index_t first_row, index_t rows) noexcept
      : block_(block),
        out_(block.output.data + first_row * block.output.row_stride),
        rows_(rows),
        pitch_(pitch_for(block.columns)),
        down_(clip(windows.sliding.height, {windows.first_output.height + first_row, rows}, windows.image.height)),
        across_(clip(windows.sliding.width, {windows.first_output.width, block.columns}, windows.image.width)) {
    for (float* const plane : planes_) fill_bytes(plane, 0, 4 * (rows + open - 1) * Stride * pitch_);
  }

  /// It stages a channel ahead, since a load that spans two recent stores would wait for them.
  void run() noexcept {
    for (index_t c = 0; c <= block_.channels; ++c) {
      if (c < block_.channels && across_.read.count > 0) stage(c);
      if (c > 0) compute(c - 1);
    }
  }

 private:
  static constexpr index_t room = 3072;
  /// How many outputs of a column have begun and not ended.
  static constexpr int open = (Side - 1) / Stride + 1;

  struct stretch {
    index_t padding;
    row_span read;
  };

  /// With a stride of 2, a row's even columns come first.
  static constexpr index_t pitch_for(index_t columns) noexcept { return Stride * round_up(columns + open - 1, Lanes); }
  index_t place_of(index_t column) const noexcept { return column % Stride * (pitch_ / 2) + column / Stride; }

  static stretch clip(const window_axis& axis, row_span outputs, index_t size) noexcept {
    return {row_window_of(axis).padding_above(outputs), row_window_of(axis).input_rows(outputs, size)};
  }

  const float* input_of(index_t channel) const noexcept {
    return block_.input.data + channel * block_.input.plane_stride + down_.read.first * block_.input.row_stride +
           across_.read.first;
  }

  TENLAY_NOINLINE void stage(index_t channel) noexcept {
    const index_t count = across_.read.count;
    const index_t pitch = pitch_;
    const index_t from_pitch = block_.input.row_stride;
    const index_t places[] = {place_of(across_.padding), place_of(across_.padding + 1)};
    const index_t whole = count < index_t{Stride} * Lanes ? 0 : count / Stride;
    float* const first_row = planes_[channel % 2] + down_.padding * pitch;
    const float* const first_from = input_of(channel);
    for (index_t y = 0, rows = down_.read.count; y < rows; ++y) {
      float* const row = first_row + y * pitch;
      const float* const from = first_from + y * from_pitch;
      for (index_t x = 0; x < whole; x += Lanes) {
        const index_t i = smaller(x, whole - Lanes);
        const fp32_lanes first = load_floats(from + Stride * i);
        if constexpr (Stride == 1) {
          store_floats(row + places[0] + i, first);
        } else {
          const fp32_lanes second = load_floats(from + 2 * i + Lanes);
          store_floats(row + places[0] + i, every_other<0>(first, second));
          store_floats(row + places[1] + i, every_other<1>(first, second));
        }
      }
      for (index_t x = whole * Stride; x < count; ++x) row[places[x % Stride] + x / Stride] = from[x];
    }
  }

  /// A register of columns goes down the rows, each of which it loads once. The last overlaps the one before it.
  TENLAY_NOINLINE void compute(index_t channel) const noexcept {
    fp32_lanes weights[Side * Side];
    TENLAY_UNROLL
    for (int tap = 0; tap < Side * Side; ++tap)
      weights[tap] = splat(block_.panels[(channel / Lanes * Side * Side + tap) * Lanes + channel % Lanes]);
    const fp32_lanes bias = splat(block_.biases[channel]);
    const fp32_lanes low = splat(block_.bounds.range.low);
    const fp32_lanes high = splat(block_.bounds.range.high);
    const index_t pitch = pitch_;
    const index_t rows = rows_;
    const index_t columns = block_.columns;
    const index_t out_pitch = block_.output.row_stride;
    const float* const fetched = down_.read.count > 0 ? input_of(channel) : nullptr;
    index_t ahead = 8 * block_.input.plane_stride;
    for (index_t x = 0; x < columns; x += Lanes) {
      const float* from = planes_[channel % 2] + smaller(x, columns - Lanes);
      float* const out = out_ + channel * block_.output.plane_stride + smaller(x, columns - Lanes);
      fp32_lanes sums[open] = {};
      TENLAY_UNROLL_BY(3)
      for (index_t y = 1 - open; y < rows; ++y, from += Stride * pitch) {
        TENLAY_UNROLL
        for (int age = open - 1; age >= 0; --age) sums[age] = age == 0 ? bias : sums[age - 1];
        add_rows(sums, from, pitch, weights);
        constexpr index_t consumed = index_t{4} * Stride * Stride * Lanes;
        TENLAY_UNROLL
        for (index_t byte = 0; byte < consumed; byte += 64) prefetch<2>(fetched, ahead + byte);
        ahead += consumed;
        if (y >= 0) store_floats(out + y * out_pitch, at_most(at_least(sums[open - 1], low), high));
      }
    }
  }

  static TENLAY_ALWAYS_INLINE void add_rows(fp32_lanes (&sums)[open], const float* from, index_t pitch,
                                            const fp32_lanes (&weights)[Side * Side]) noexcept {
    TENLAY_UNROLL
    for (int i = 0; i < Stride * Side; ++i) {
      const int row = i / Side;
      const int x = i % Side;
      const fp32_lanes values = load_floats(from + row * pitch + x % Stride * (pitch / 2) + x / Stride);
      TENLAY_UNROLL
      for (int y = row; y < Side; y += Stride)
        sums[y / Stride] = fused(values, weights[y * Side + x], sums[y / Stride]);
    }
  }

  alignas(64) float planes_[2][room];
  const planar_block& block_;
  float* out_;
  index_t rows_, pitch_;
  stretch down_, across_;
};

template <class Band>
void slide_bands(const planar_block& block, const planar_windows& windows) noexcept {
  const index_t rows = even_part(block.rows, Band::most_rows(block.columns));
  for (index_t first = 0; first < block.rows; first += rows)
    Band(block, windows, first, smaller(rows, block.rows - first)).run();
}

template <int Lanes>
void slide_float_planes(const planar_block& block, const planar_windows& windows) noexcept {
  const bool skips = windows.sliding.width.stride == 2;
  if (windows.sliding.width.kernel == 3)
    return (skips ? slide_bands<planar_band<Lanes, 3, 2>> : slide_bands<planar_band<Lanes, 3, 1>>)(block, windows);
  (skips ? slide_bands<planar_band<Lanes, 5, 2>> : slide_bands<planar_band<Lanes, 5, 1>>)(block, windows);
}
