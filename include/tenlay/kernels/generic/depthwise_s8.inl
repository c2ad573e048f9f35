// Depthwise int8 convolution. Included once in each tier's namespace and target region, after conv_s8.inl.
//
// V is as there, with 16-bit values, and also has `zip_low`, `zip_high` and `store_unzipped`.

/// The sums or the weights of one register of int16 channels. Zipping two taps spreads those over two registers.
template <class V>
struct zipped {
  typename V::ints low, high;

  static TENLAY_ALWAYS_INLINE zipped load(const std::byte* from) noexcept {
    return {V::load(from), V::load(from + V::bytes)};
  }
  static TENLAY_ALWAYS_INLINE zipped of_taps(const std::byte* first, const std::byte* second) noexcept {
    const typename V::ints one = V::load(first);
    const typename V::ints other = V::load(second);
    return {V::template zip_low<2>(one, other), V::template zip_high<2>(one, other)};
  }
  TENLAY_ALWAYS_INLINE void add(const zipped& inputs, const zipped& weights) noexcept {
    low = V::dot(low, inputs.low, weights.low);
    high = V::dot(high, inputs.high, weights.high);
  }
  TENLAY_ALWAYS_INLINE void store(std::int32_t* to) const noexcept { V::store_unzipped(to, low, high); }
};

/// Any window, by its list of taps.
template <class V, index_t Panel>
void accumulate_depthwise(const conv_block& block) noexcept {
  constexpr int pixels = conv_pixel_step;
  for (index_t first = 0; first < Panel; first += V::bytes / 2) {
    const index_t offset = block.input_offset + 2 * first;
    for (index_t pixel = 0; pixel < block.pixel_count; pixel += pixels) {
      const std::byte* panel = block.panel + 4 * first;
      zipped<V> sums[pixels];
      TENLAY_UNROLL
      for (auto& sum : sums) sum = zipped<V>::load(panel);
      for (const index_t* taps = block.taps; taps != block.taps + block.tap_count; taps += 2) {
        panel += 4 * Panel;
        const auto weights = zipped<V>::load(panel);
        TENLAY_UNROLL
        for (int p = 0; p < pixels; ++p) {
          const std::byte* const window = block.pixels[pixel + p] + offset;
          sums[p].add(zipped<V>::of_taps(window + taps[0], window + taps[1]), weights);
        }
      }
      TENLAY_UNROLL
      for (int p = 0; p < pixels; ++p) sums[p].store(block.sums + (pixel + p) * Panel + first);
    }
  }
}

/// A square window that moves along a row. Each column is zipped once, and added to all the outputs that see it.
template <class V, index_t Panel, int Size, int Stride>
class sliding_window {
 public:
  TENLAY_ALWAYS_INLINE sliding_window(const std::byte* panel, const sliding_block& block) noexcept
      : panel_(panel), row_bytes_(block.tap_row_bytes), pixel_bytes_(block.pixel_bytes) {}

  TENLAY_ALWAYS_INLINE void run(const std::byte* window, index_t columns, std::int32_t* out) noexcept {
    TENLAY_UNROLL
    for (auto& sum : sums_) sum = zipped<V>::load(panel_);
    TENLAY_UNROLL
    for (int x = 0; x < Size - Stride; ++x) add_column(window, x);
    for (const std::int32_t* const end = out + columns * Panel; out != end; out += Panel) {
      TENLAY_UNROLL
      for (int x = Size - Stride; x < Size; ++x) add_column(window, x);
      sums_[0].store(out);
      TENLAY_UNROLL
      for (int i = 0; i < open; ++i) sums_[i] = i + 1 < open ? sums_[(i + 1) % open] : zipped<V>::load(panel_);
      window += Stride * pixel_bytes_;
    }
  }

 private:
  static constexpr int open = (Size + Stride - 1) / Stride;  // How many outputs' windows overlap.

  /// Column `x` of the first open output's window. Rows go in pairs, and the last row pairs with its next column.
  TENLAY_ALWAYS_INLINE void add_column(const std::byte* window, int x) noexcept {
    TENLAY_UNROLL
    for (int y = 0; y < Size; y += 2) {
      const bool last = y + 1 == Size;
      const std::byte* const tap = window + x * pixel_bytes_ + y * row_bytes_;
      const auto inputs = zipped<V>::of_taps(tap, tap + (last ? pixel_bytes_ : row_bytes_));
      TENLAY_UNROLL
      for (int i = 0; i < open; ++i) {
        const int own_x = x - i * Stride;
        if (own_x < 0 || (last && own_x % 2 != 0)) continue;
        sums_[i].add(inputs, zipped<V>::load(panel_ + (1 + depthwise_tap(y, own_x, Size, Size) / 2) * 4 * Panel));
      }
    }
  }

  zipped<V> sums_[open];
  const std::byte* panel_;
  index_t row_bytes_, pixel_bytes_;
};

template <class V, index_t Panel, int Size, int Stride>
TENLAY_NOINLINE void slide_rows(const sliding_block& given) noexcept {
  const sliding_block block = given;  // Stores of vectors could alias the original.
  for (index_t first = 0; first < Panel; first += V::bytes / 2) {
    sliding_window<V, Panel, Size, Stride> window(block.panel + 4 * first, block);
    for (index_t y = 0; y < block.rows; ++y) {
      window.run(block.input + y * block.row_advance + 2 * first, block.columns,
                 block.sums + y * block.columns * Panel + first);
    }
  }
}

template <class V, index_t Panel>
void slide(const sliding_block& block) noexcept {
  if (block.size == 3) return block.stride == 1 ? slide_rows<V, Panel, 3, 1>(block) : slide_rows<V, Panel, 3, 2>(block);
  return block.stride == 1 ? slide_rows<V, Panel, 5, 1>(block) : slide_rows<V, Panel, 5, 2>(block);
}

template <class V>
constexpr conv_kernel depthwise_kernel(std::string_view name, isa needs, requantize_fn* requantizer) noexcept {
  constexpr index_t panel = larger<index_t>(V::bytes / 2, requantize_width);
  return {name,
          needs,
          conv_kind::depthwise,
          V::format,
          V::bytes / 4,
          panel,
          stage_conv_input<V>,
          accumulate_depthwise<V, panel>,
          requantizer,
          slide<V, panel>,
          {}};
}
