// The end of every convolution: sums become bytes. Included by windows.inl.
//
// V has the types `fp32_scaler`, `fixed_point_scaler`, `rectified_scaler` and `byte_packer`, and
// says whether it `masks_stores`.

/// Each pixel has its channels in `Vectors` registers: in order, or if Zipped by `depthwise_slot`, which packing
/// undoes.
template <class V, conv_finish Finish, int Vectors, bool Zipped = false>
class conv_writer {
 public:
  using ints = typename V::ints;
  /// Every four registers make one of bytes.
  static constexpr int room = Vectors + (Vectors == 3 ? 1 : 0);

  TENLAY_ALWAYS_INLINE explicit conv_writer(const conv_target& target) noexcept
      : pack_(target), out_(static_cast<std::int8_t*>(target.data)), pixel_stride_(target.pixel_stride) {
    TENLAY_UNROLL
    for (int v = 0; v < Vectors; ++v) scalers_[v] = scaler(target, v * lanes);
  }

  TENLAY_ALWAYS_INLINE index_t pixel_stride() const noexcept { return pixel_stride_; }

  /// The first `count` of these pixels, side by side. @param offset Of the first, in the target.
  template <int Pixels>
  TENLAY_ALWAYS_INLINE void write(const ints (&sums)[Pixels][Vectors], index_t offset, index_t count) const noexcept {
    TENLAY_UNROLL
    for (int first = 0; first < Pixels; first += 4 / room) {
      ints values[4];
      TENLAY_UNROLL
      for (int i = 0; i < 4; ++i) {
        const bool used = first + i / room < Pixels && i % room < Vectors;
        values[i] = used ? scalers_[i % room](sums[first + i / room][i % room]) : values[i % 2];
      }
      const ints bytes = packed(values);
      TENLAY_UNROLL
      for (int p = first; p < first + 4 / room; ++p) {
        if (p == 0 || (p < Pixels && p < count))
          pack_.template store_part<Vectors>(out_ + offset + p * pixel_stride_, bytes, p - first);
      }
    }
  }

 private:
  using scaler = std::conditional_t<Finish == conv_finish::fp32, typename V::fp32_scaler,
                                    std::conditional_t<Finish == conv_finish::rectified, typename V::rectified_scaler,
                                                       typename V::fixed_point_scaler>>;
  static constexpr index_t lanes = V::bytes / 4;

  TENLAY_ALWAYS_INLINE ints packed(const ints (&values)[4]) const noexcept {
    const ints bytes = pack_.template by_lanes<scaler::exchanges_lanes>(pack_.words(values[0], values[1]),
                                                                        pack_.words(values[2], values[3]));
    return !Zipped ? pack_.in_sequence(bytes) : Vectors == 2 ? pack_.by_halves(bytes) : bytes;
  }

  scaler scalers_[Vectors];
  typename V::byte_packer pack_;
  std::int8_t* out_;
  index_t pixel_stride_;
};

template <class V, int Vectors>
class conv_writer<V, conv_finish::sums, Vectors> {
 public:
  TENLAY_ALWAYS_INLINE explicit conv_writer(const conv_target& target) noexcept
      : out_(static_cast<std::int32_t*>(target.data)), pixel_stride_(target.pixel_stride) {}

  TENLAY_ALWAYS_INLINE index_t pixel_stride() const noexcept { return pixel_stride_; }

  template <int Pixels>
  TENLAY_ALWAYS_INLINE void write(const typename V::ints (&sums)[Pixels][Vectors], index_t offset,
                                  index_t count) const noexcept {
    TENLAY_UNROLL
    for (int i = 0; i < Pixels * Vectors; ++i) {
      const int p = i / Vectors;
      if (p == 0 || p < count)
        V::store(out_ + offset + p * pixel_stride_ + i % Vectors * (V::bytes / 4), sums[p][i % Vectors]);
    }
  }

 private:
  std::int32_t* out_;
  index_t pixel_stride_;
};

/// Scales `Vectors` registers of each pixel's sums, which are `stride` apart. It reads whole groups of pixels.
template <class V, conv_finish Finish, int Vectors, bool Zipped>
TENLAY_NOINLINE void scale_registers(const std::int32_t* sums, index_t stride, size2d pixels,
                                     const conv_target& target) noexcept {
  using writer_type = conv_writer<V, Finish, Vectors, Zipped>;
  constexpr int together = 4 / writer_type::room;
  const writer_type writer(target);
  const index_t row_stride = target.row_stride;
  const index_t pixel_stride = target.pixel_stride;
  for (index_t y = 0; y < pixels.height; ++y) {
    const std::int32_t* from = sums + y * pixels.width * stride;
    index_t offset = y * row_stride;
    for (index_t left = pixels.width; left > 0; left -= together) {
      typename V::ints group[together][Vectors];
      TENLAY_UNROLL
      for (int i = 0; i < together * Vectors; ++i)
        group[i / Vectors][i % Vectors] = V::load(from + i / Vectors * stride + i % Vectors * (V::bytes / 4));
      writer.write(group, offset, left);
      from += together * stride, offset += together * pixel_stride;
    }
  }
}

/// A `scale_fn`. A dense panel that is not full goes a register at a time.
template <class V, conv_finish Finish, int Vectors, bool Zipped>
void scale_panel(const std::int32_t* sums, size2d pixels, const conv_target& whole) noexcept {
  constexpr index_t lanes = V::bytes / 4;
  if constexpr (!Zipped) {
    if (whole.channels <= (Vectors - 1) * lanes) {
      for (conv_target part = whole; part.channels > 0; part.channels -= lanes, sums += lanes) {
        scale_registers<V, Finish, 1, false>(sums, Vectors * lanes, pixels, part);
        part.data = static_cast<std::int8_t*>(part.data) + lanes, part.multipliers += lanes, part.shifts += lanes;
      }
      return;
    }
  }
  scale_registers<V, Finish, Vectors, Zipped>(sums, Vectors * lanes, pixels, whole);
}
