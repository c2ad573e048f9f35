// Takes sums from registers to a float convolution's output.

/// Where some pixels of one row start.
struct float_place {
  index_t row, column, channel;
};

/// Writes tiles of neighbouring pixels. It is a copy of the target, which stores of vectors could otherwise alias.
class sum_writer {
 public:
  TENLAY_ALWAYS_INLINE sum_writer(const float_target& target, float_place at) noexcept
      : out_(pixel_at(target.output, at)),
        residual_(target.residual.data == nullptr ? nullptr : pixel_at(target.residual, at)),
        out_stride_(target.output.pixel_stride),
        residual_stride_(target.residual.pixel_stride),
        channels_(target.channels - at.channel),
        bounds_(target.bounds) {}

  /// The first `pixels` of a tile, which has Vectors registers for each. @param column,channel From the writer's place.
  template <int Vectors, int Count>
  TENLAY_ALWAYS_INLINE void write(fp32_lanes (&sums)[Count], index_t pixels, index_t column,
                                  index_t channel) const noexcept {
    if (is_rare(channel + Vectors * lane_count > channels_)) {
      fp32_lanes spilled[Count];
      TENLAY_UNROLL
      for (int i = 0; i < Count; ++i) spilled[i] = sums[i];
      return sum_writer(*this).write_partly(spilled, pixels, Vectors, column, channel);
    }
    if (residual_ != nullptr) {
      for_each_register<Vectors, Count>(residual_ + column * residual_stride_ + channel, residual_stride_, pixels,
                                        [&](int i, const float* from) { sums[i] += load_floats(from); });
    }
    clamp_all(sums, bounds_);
    for_each_register<Vectors, Count>(out_ + column * out_stride_ + channel, out_stride_, pixels,
                                      [&](int i, float* to) { store_floats(to, sums[i]); });
  }

 private:
  template <class Float>
  static TENLAY_ALWAYS_INLINE Float* pixel_at(const float_pixels<Float>& pixels, float_place at) noexcept {
    return pixels.data + at.row * pixels.row_stride + at.column * pixels.pixel_stride + at.channel;
  }

  template <int Vectors, int Count, class Float, class Visit>
  static TENLAY_ALWAYS_INLINE void for_each_register(Float* pixel, index_t stride, index_t pixels,
                                                     Visit visit) noexcept {
    TENLAY_UNROLL
    for (int p = 0; p < Count / Vectors; ++p) {
      if (p == pixels) return;
      if (p > 0) pixel += stride;
      __asm__("" : "+r"(pixel));  // Or g++ works out every address apart, and spills them.
      TENLAY_UNROLL
      for (int v = 0; v < Vectors; ++v) visit(p * Vectors + v, pixel + v * lane_count);
    }
  }

  /// For a tile that the last channel cuts short.
  TENLAY_NOINLINE void write_partly(const fp32_lanes* sums, index_t pixels, index_t vectors, index_t column,
                                    index_t channel) const noexcept {
    for (index_t v = 0; v < vectors; ++v, channel += lane_count) {
      for (index_t p = 0; p < pixels; ++p) {
        fp32_lanes value[] = {sums[p * vectors + v]};
        if (residual_ != nullptr)
          value[0] += load_first(residual_ + (column + p) * residual_stride_ + channel, channels_ - channel);
        clamp_all(value, bounds_);
        store_first(out_ + (column + p) * out_stride_ + channel, channels_ - channel, value[0]);
      }
    }
  }

  float* out_;
  const float* residual_;
  index_t out_stride_, residual_stride_, channels_;
  float_bounds bounds_;
};

/// How many of `left` pixels go in tiles of Pixels. The rest go in tiles that are one shorter, if there are enough of
/// them: those keep the multipliers as busy, and a last tile of one or two pixels would not.
template <int Pixels>
constexpr index_t in_whole_tiles(index_t left) noexcept {
  const index_t shorter = (Pixels - left % Pixels) % Pixels * (Pixels - 1);
  return shorter <= left ? left - shorter : left < index_t{2} * Pixels ? 0 : left - left % Pixels - Pixels;
}
