// Depthwise int8 convolution. Included once in each tier's namespace and target region, after windows.inl.
//
// V is as there, and also has `zip_low` and `zip_high`. A panel is one register of staged channels.

/// A panel's sums, weights or inputs. Zipping the taps of a step spreads the channels over as many registers.
template <class V>
struct zipped {
  static constexpr int taps = step_values(V::format);
  static constexpr index_t bytes = taps * V::bytes;
  typename V::ints parts[taps];

  static TENLAY_ALWAYS_INLINE zipped load(const std::byte* from) noexcept {
    zipped loaded;
    TENLAY_UNROLL
    for (int i = 0; i < taps; ++i) loaded.parts[i] = V::load(from + i * V::bytes);
    return loaded;
  }

  static TENLAY_ALWAYS_INLINE zipped of_taps(const std::byte* window, const index_t* offsets) noexcept {
    const typename V::ints a = V::load(window + offsets[0]);
    const typename V::ints b = V::load(window + offsets[1]);
    if constexpr (taps == 2) {
      return {{V::template zip_low<2>(a, b), V::template zip_high<2>(a, b)}};
    } else {
      const typename V::ints c = V::load(window + offsets[2]);
      const typename V::ints d = V::load(window + offsets[3]);
      const typename V::ints low[2] = {V::template zip_low<1>(a, b), V::template zip_low<1>(c, d)};
      const typename V::ints high[2] = {V::template zip_high<1>(a, b), V::template zip_high<1>(c, d)};
      return {{V::template zip_low<2>(low[0], low[1]), V::template zip_high<2>(low[0], low[1]),
               V::template zip_low<2>(high[0], high[1]), V::template zip_high<2>(high[0], high[1])}};
    }
  }

  TENLAY_ALWAYS_INLINE void store(std::int32_t* to) const noexcept {
    TENLAY_UNROLL
    for (int i = 0; i < taps; ++i) V::store(to + i * (V::bytes / 4), parts[i]);
  }

  TENLAY_ALWAYS_INLINE void add(const zipped& inputs, const zipped& weights) noexcept {
    TENLAY_UNROLL
    for (int i = 0; i < taps; ++i) parts[i] = V::dot(parts[i], inputs.parts[i], weights.parts[i]);
  }
};

/// Any window, by its list of taps.
template <class V>
void accumulate_depthwise(const conv_block& given, const conv_target& target) noexcept {
  const conv_block block = given;  // Stores of vectors could alias the original.
  for (index_t pixel = 0; pixel < block.pixel_count; ++pixel) {
    const std::byte* const window = block.pixels[pixel] + block.input_offset;
    const std::byte* panel = block.panel;
    auto sums = zipped<V>::load(panel);
    for (const index_t* taps = block.taps; taps != block.taps + block.tap_count; taps += zipped<V>::taps) {
      panel += zipped<V>::bytes;
      sums.add(zipped<V>::of_taps(window, taps), zipped<V>::load(panel));
    }
    sums.store(static_cast<std::int32_t*>(target.data) + pixel * target.pixel_stride);
  }
}

/// A square window that moves along a row. Each column is zipped once, and added to all the outputs that see it.
template <class V, int Size, int Stride>
class sliding_window {
 public:
  TENLAY_ALWAYS_INLINE explicit sliding_window(const sliding_block& block) noexcept
      : biases_(zipped<V>::load(block.panel)), row_bytes_(block.tap_row_bytes), pixel_bytes_(block.pixel_bytes) {
    TENLAY_UNROLL
    for (int step = 0; step < steps; ++step)
      weights_[step] = zipped<V>::load(block.panel + (1 + step) * zipped<V>::bytes);
  }

  TENLAY_ALWAYS_INLINE void run(const std::byte* window, index_t columns, std::int32_t* out,
                                index_t out_stride) noexcept {
    TENLAY_UNROLL
    for (auto& sum : sums_) sum = biases_;
    TENLAY_UNROLL
    for (int x = 0; x < Size - Stride; ++x, window += pixel_bytes_) add_column(window, x);
    for (index_t column = 0; column < columns; ++column, out += out_stride) {
      TENLAY_UNROLL
      for (int x = Size - Stride; x < Size; ++x, window += pixel_bytes_) add_column(window, x);
      sums_[0].store(out);
      TENLAY_UNROLL
      for (int i = 0; i < open; ++i) sums_[i] = i + 1 < open ? sums_[(i + 1) % open] : biases_;
    }
  }

 private:
  static constexpr int taps = zipped<V>::taps;
  static constexpr int steps = depthwise_tap(Size - 1, Size - 1, {Size, Size}, V::format) / taps + 1;
  static constexpr int open = (Size + Stride - 1) / Stride;  // How many outputs' windows overlap.

  /// Column `x` of the first open output's window.
  TENLAY_ALWAYS_INLINE void add_column(const std::byte* column, int x) noexcept {
    TENLAY_UNROLL
    for (int y = 0; y < Size; y += taps) {
      const bool lone = is_lone_row(y, Size, V::format);
      index_t offsets[taps];
      TENLAY_UNROLL
      for (int i = 0; i < taps; ++i) offsets[i] = lone ? i * pixel_bytes_ : smaller(i, Size - 1 - y) * row_bytes_;
      const auto inputs = zipped<V>::of_taps(column + y * row_bytes_, offsets);
      TENLAY_UNROLL
      for (int i = 0; i < open; ++i) {
        const int own_x = x - i * Stride;
        if (own_x < 0 || (lone && own_x % taps != 0)) continue;
        sums_[i].add(inputs, weights_[depthwise_tap(y, own_x, {Size, Size}, V::format) / taps]);
      }
    }
  }

  zipped<V> biases_, weights_[steps], sums_[open];
  index_t row_bytes_, pixel_bytes_;
};

template <class V, int Size, int Stride>
TENLAY_NOINLINE void slide_rows(const sliding_block& given) noexcept {
  const sliding_block block = given;  // Stores of vectors could alias the original.
  sliding_window<V, Size, Stride> window(block);
  for (index_t y = 0; y < block.rows; ++y)
    window.run(block.input + y * block.row_advance, block.columns, block.sums + y * block.sums_row_stride,
               block.sums_pixel_stride);
}

template <class V>
void slide(const sliding_block& block) noexcept {
  if (block.size == 3) return (block.stride == 1 ? slide_rows<V, 3, 1> : slide_rows<V, 3, 2>)(block);
  (block.stride == 1 ? slide_rows<V, 5, 1> : slide_rows<V, 5, 2>)(block);
}

template <class V>
constexpr conv_kernel depthwise_kernel(std::string_view name, isa needs) noexcept {
  conv_kernel kernel = kernel_of<V, zipped<V>::taps, true>(name, needs);
  kernel.accumulate[0] = accumulate_depthwise<V>;
  kernel.slide = slide<V>;
  return kernel;
}
