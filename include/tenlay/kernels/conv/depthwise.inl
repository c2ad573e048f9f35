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

  TENLAY_ALWAYS_INLINE void add(const zipped& inputs, const zipped& weights) noexcept {
    TENLAY_UNROLL
    for (int i = 0; i < taps; ++i) parts[i] = V::dot(parts[i], inputs.parts[i], weights.parts[i]);
  }
};

/// Any window, by its list of taps.
template <class V, conv_finish Finish>
void accumulate_depthwise(const conv_block& block, const conv_target& target) noexcept {
  const conv_writer<V, Finish, zipped<V>::taps> writer(target);
  for (index_t pixel = 0; pixel < block.pixel_count; ++pixel) {
    const std::byte* const window = block.pixels[pixel] + block.input_offset;
    const std::byte* panel = block.panel;
    auto sums = zipped<V>::load(panel);
    for (const index_t* taps = block.taps; taps != block.taps + block.tap_count; taps += zipped<V>::taps) {
      panel += zipped<V>::bytes;
      sums.add(zipped<V>::of_taps(window, taps), zipped<V>::load(panel));
    }
    writer.write_zipped(sums.parts, 0, pixel);
  }
}

/// A square window that moves along a row. Each column is zipped once, and added to all the outputs that see it.
template <class V, int Size, int Stride>
class sliding_window {
 public:
  TENLAY_ALWAYS_INLINE explicit sliding_window(const sliding_block& block) noexcept
      : panel_(block.panel), row_bytes_(block.tap_row_bytes), pixel_bytes_(block.pixel_bytes) {}

  template <class Writer>
  TENLAY_ALWAYS_INLINE void run(const std::byte* window, index_t row, index_t columns, const Writer& writer) noexcept {
    TENLAY_UNROLL
    for (auto& sum : sums_) sum = zipped<V>::load(panel_);
    TENLAY_UNROLL
    for (int x = 0; x < Size - Stride; ++x) add_column(window, x);
    for (index_t column = 0; column < columns; ++column, window += Stride * pixel_bytes_) {
      TENLAY_UNROLL
      for (int x = Size - Stride; x < Size; ++x) add_column(window, x);
      writer.write_zipped(sums_[0].parts, row, column);
      TENLAY_UNROLL
      for (int i = 0; i < open; ++i) sums_[i] = i + 1 < open ? sums_[(i + 1) % open] : zipped<V>::load(panel_);
    }
  }

 private:
  static constexpr int taps = zipped<V>::taps;
  static constexpr int open = (Size + Stride - 1) / Stride;  // How many outputs' windows overlap.

  /// Column `x` of the first open output's window.
  TENLAY_ALWAYS_INLINE void add_column(const std::byte* window, int x) noexcept {
    TENLAY_UNROLL
    for (int y = 0; y < Size; y += taps) {
      const bool lone = is_lone_row(y, Size, V::format);
      index_t offsets[taps];
      TENLAY_UNROLL
      for (int i = 0; i < taps; ++i) offsets[i] = lone ? i * pixel_bytes_ : smaller(i, Size - 1 - y) * row_bytes_;
      const auto inputs = zipped<V>::of_taps(window + x * pixel_bytes_ + y * row_bytes_, offsets);
      TENLAY_UNROLL
      for (int i = 0; i < open; ++i) {
        const int own_x = x - i * Stride;
        if (own_x < 0 || (lone && own_x % taps != 0)) continue;
        const index_t step = depthwise_tap(y, own_x, {Size, Size}, V::format) / taps;
        sums_[i].add(inputs, zipped<V>::load(panel_ + (1 + step) * zipped<V>::bytes));
      }
    }
  }

  zipped<V> sums_[open];
  const std::byte* panel_;
  index_t row_bytes_, pixel_bytes_;
};

template <class V, conv_finish Finish, int Size, int Stride>
TENLAY_NOINLINE void slide_rows(const sliding_block& given, const conv_target& target) noexcept {
  const sliding_block block = given;  // Stores of vectors could alias the original.
  const conv_writer<V, Finish, zipped<V>::taps> writer(target);
  sliding_window<V, Size, Stride> window(block);
  for (index_t y = 0; y < block.rows; ++y) window.run(block.input + y * block.row_advance, y, block.columns, writer);
}

template <class V, conv_finish Finish>
void slide(const sliding_block& block, const conv_target& target) noexcept {
  if (block.size == 3)
    return (block.stride == 1 ? slide_rows<V, Finish, 3, 1> : slide_rows<V, Finish, 3, 2>)(block, target);
  (block.stride == 1 ? slide_rows<V, Finish, 5, 1> : slide_rows<V, Finish, 5, 2>)(block, target);
}

/// Where registers can requantize, sums are too rare to get a sliding loop of their own.
template <class V>
constexpr conv_kernel depthwise_kernel(std::string_view name, isa needs) noexcept {
  conv_kernel kernel{name,
                     needs,
                     conv_kind::depthwise,
                     V::format,
                     V::bytes / 4,
                     V::bytes / value_bytes(V::format),
                     stage_conv_input<V>,
                     {}};
  kernel.loops[0].accumulate = accumulate_depthwise<V, conv_finish::sums>;
  kernel.requantize = V::template requantize<zipped<V>::taps>;
  if constexpr (V::requantizes) {
    kernel.masks_stores = V::masks_stores;
    kernel.loops[1] = {accumulate_depthwise<V, conv_finish::fp32>, slide<V, conv_finish::fp32>, nullptr};
    kernel.loops[2] = {accumulate_depthwise<V, conv_finish::fixed_point>, slide<V, conv_finish::fixed_point>, nullptr};
  } else {
    kernel.loops[0].slide = slide<V, conv_finish::sums>;
  }
  return kernel;
}
