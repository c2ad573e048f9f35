// Takes sums from registers to a float convolution's output.

/// Where some pixels of one row start.
struct float_place {
  index_t row, column, channel;
};

template <class Float>
TENLAY_ALWAYS_INLINE Float* pixel_at(const float_pixels<Float>& pixels, float_place at) noexcept {
  return pixels.data + at.row * pixels.row_stride + at.column * pixels.pixel_stride + at.channel;
}

/// For tiles that the output's edge or its last channel cuts short. @param vectors Of each pixel.
TENLAY_NOINLINE inline void write_some_sums(const fp32_lanes* sums, index_t pixels, index_t vectors,
                                            const float_target& to, float_place at) noexcept {
  for (index_t v = 0; v < vectors; ++v, at.channel += lane_count) {
    const index_t channels = to.channels - at.channel;
    for (index_t p = 0; p < pixels; ++p) {
      const float_place own{at.row, at.column + p, at.channel};
      fp32_lanes value[] = {sums[p * vectors + v]};
      if (to.residual.data != nullptr) value[0] += load_first(pixel_at(to.residual, own), channels);
      clamp_all(value, to.bounds);
      store_first(pixel_at(to.output, own), channels, value[0]);
    }
  }
}

/// Writes the first `pixels` of a tile, which has Vectors registers for each.
template <int Vectors, int Count>
TENLAY_ALWAYS_INLINE void write_sums(fp32_lanes (&sums)[Count], index_t pixels, const float_target& to,
                                     float_place at) noexcept {
  if (at.channel + Vectors * lane_count > to.channels) {
    fp32_lanes spilled[Count];
    TENLAY_UNROLL
    for (int i = 0; i < Count; ++i) spilled[i] = sums[i];
    return write_some_sums(spilled, pixels, Vectors, to, at);
  }
  if (to.residual.data != nullptr) {
    const float* const added = pixel_at(to.residual, at);
    const index_t stride = to.residual.pixel_stride;
    TENLAY_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (i / Vectors < pixels) sums[i] += load_floats(added + i / Vectors * stride + i % Vectors * lane_count);
    }
  }
  clamp_all(sums, to.bounds);
  float* const out = pixel_at(to.output, at);
  const index_t stride = to.output.pixel_stride;
  TENLAY_UNROLL
  for (int i = 0; i < Count; ++i) {
    if (i / Vectors < pixels) store_floats(out + i / Vectors * stride + i % Vectors * lane_count, sums[i]);
  }
}
