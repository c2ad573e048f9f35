// The end of every convolution loop: sums leave their registers for the target. Included by windows.inl.
//
// A V that requantizes has the types `fp32_scaler`, `fixed_point_scaler` and `byte_packer`, and says whether it
// `masks_stores`.

/// Each pixel has its channels in `Vectors` registers.
template <class V, conv_finish Finish, int Vectors>
class conv_writer {
 public:
  using ints = typename V::ints;

  TENLAY_ALWAYS_INLINE explicit conv_writer(const conv_target& target) noexcept
      : pack_(target),
        out_(static_cast<std::int8_t*>(target.data)),
        row_stride_(target.row_stride),
        pixel_stride_(target.pixel_stride) {
    TENLAY_UNROLL
    for (int v = 0; v < Vectors; ++v) scalers_[v] = scaler(target, v * lanes);
  }

  /// The first `count` of these pixels, side by side. Every four registers make one of bytes.
  template <int Pixels>
  TENLAY_ALWAYS_INLINE void write(const ints (&sums)[Pixels][Vectors], index_t y, index_t x,
                                  index_t count) const noexcept {
    constexpr int room = Vectors + (Vectors == 3 ? 1 : 0);
    std::int8_t* const out = out_ + y * row_stride_ + x * pixel_stride_;
    TENLAY_UNROLL
    for (int first = 0; first < Pixels; first += 4 / room) {
      ints scaled[4];
      TENLAY_UNROLL
      for (int i = 0; i < 4; ++i) {
        const bool used = first + i / room < Pixels && i % room < Vectors;
        scaled[i] = used ? scalers_[i % room](sums[first + i / room][i % room]) : scaled[i % 2];
      }
      const ints bytes = pack_.in_sequence(packed(scaled));
      TENLAY_UNROLL
      for (int p = first; p < first + 4 / room; ++p) {
        if (p == 0 || (p < Pixels && p < count))
          pack_.template store_part<Vectors>(out + p * pixel_stride_, bytes, p - first);
      }
    }
  }

  /// One pixel whose channels go by `depthwise_slot`, which packing undoes.
  TENLAY_ALWAYS_INLINE void write_zipped(const ints (&sums)[Vectors], index_t y, index_t x) const noexcept {
    ints scaled[4];
    TENLAY_UNROLL
    for (int i = 0; i < 4; ++i) scaled[i] = i < Vectors ? scalers_[i](sums[i]) : scaled[i % 2];
    const ints bytes = Vectors == 4 ? packed(scaled) : pack_.low_halves(packed(scaled));
    pack_.template store_part<Vectors>(out_ + y * row_stride_ + x * pixel_stride_, bytes, 0);
  }

 private:
  using scaler =
      std::conditional_t<Finish == conv_finish::fp32, typename V::fp32_scaler, typename V::fixed_point_scaler>;
  static constexpr index_t lanes = V::bytes / 4;

  TENLAY_ALWAYS_INLINE ints packed(const ints (&scaled)[4]) const noexcept {
    return pack_.template by_lanes<scaler::exchanges_lanes>(pack_.words(scaled[0], scaled[1]),
                                                            pack_.words(scaled[2], scaled[3]));
  }

  scaler scalers_[Vectors];
  typename V::byte_packer pack_;
  std::int8_t* out_;
  index_t row_stride_, pixel_stride_;
};

template <class V, int Vectors>
class conv_writer<V, conv_finish::sums, Vectors> {
 public:
  using ints = typename V::ints;

  TENLAY_ALWAYS_INLINE explicit conv_writer(const conv_target& target) noexcept
      : out_(static_cast<std::int32_t*>(target.data)),
        row_stride_(target.row_stride),
        pixel_stride_(target.pixel_stride) {}

  template <int Pixels>
  TENLAY_ALWAYS_INLINE void write(const ints (&sums)[Pixels][Vectors], index_t y, index_t x,
                                  index_t count) const noexcept {
    TENLAY_UNROLL
    for (int p = 0; p < Pixels; ++p) {
      if (p == 0 || p < count) write_zipped(sums[p], y, x + p);
    }
  }

  TENLAY_ALWAYS_INLINE void write_zipped(const ints (&sums)[Vectors], index_t y, index_t x) const noexcept {
    TENLAY_UNROLL
    for (int v = 0; v < Vectors; ++v)
      V::store(out_ + y * row_stride_ + x * pixel_stride_ + v * (V::bytes / 4), sums[v]);
  }

 private:
  std::int32_t* out_;
  index_t row_stride_, pixel_stride_;
};
