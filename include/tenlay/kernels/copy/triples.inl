// Transposes elements of 3 or 6 bytes, such as pixels. Included after generic.inl, for a V that `shuffles_bytes`.
//
// A shuffle spreads 12 bytes over a lane, as elements a third wider. They are transposed so, and closed up again.

template <int Bytes>
struct triple_masks {
  static constexpr int wide = Bytes * 4 / 3;

  constexpr triple_masks() noexcept {
    for (int i = 0; i < 32; ++i) {
      const int from = i % 16 / wide * Bytes + smaller(i % wide, Bytes - 1);
      spread[0][i] = static_cast<std::uint8_t>(from);
      spread[1][i] = static_cast<std::uint8_t>(from + 4);
      close[i] = static_cast<std::uint8_t>((i % 16 / Bytes * wide + i % 16 % Bytes) % 16);
    }
  }

  std::uint8_t spread[2][32] = {};  // The first 12 bytes of each lane, and the last.
  std::uint8_t close[32] = {};
};

template <int Bytes>
inline constexpr triple_masks<Bytes> triples{};

/// A lane's worth of rows, by a register's worth of columns. Each load and store takes 4 bytes too many.
template <class V, int Bytes>
TENLAY_ALWAYS_INLINE void transpose_triple_tile(const std::byte* src, index_t src_stride, typename V::ints spread,
                                                std::byte* dst, index_t dst_stride) noexcept {
  constexpr int side = 12 / Bytes;
  typename V::ints values[side];
  TENLAY_UNROLL
  for (int i = 0; i < side; ++i) values[i] = V::shuffle(V::load_lanes(src + i * src_stride, 12), spread);
  zip_rounds<V, 16 / side, side / 2>(values);
  TENLAY_UNROLL
  for (auto& value : values) value = V::shuffle(value, V::load(triples<Bytes>.close));
  scatter_lanes<V>(dst, dst_stride, values);
}

/// The last columns are loaded from 4 bytes earlier. The last rows are stored through a buffer, unless the next column
/// then overwrites the excess.
template <class V, int Bytes>
TENLAY_LEAF void transpose_triples(index_t rows, index_t columns, const std::byte* src, index_t src_stride,
                                   std::byte* dst, index_t dst_stride) noexcept {
  constexpr int side = 12 / Bytes;
  constexpr index_t width = side * V::bytes / 16;
  if (rows < side || columns < width + side)
    return scalar::transpose<Bytes>(rows, columns, src, src_stride, dst, dst_stride);
  for (; rows == side && dst_stride == 12 && columns >= 2 * width + side; columns -= width) {
    transpose_triple_tile<V, Bytes>(src, src_stride, V::load(triples<Bytes>.spread[0]), dst, 12);
    src += width * Bytes, dst += width * 12;
  }
  cover(columns, width, [=](index_t c) {
    const index_t early = (columns - c - width) * Bytes < 4 ? 1 : 0;
    const typename V::ints spread = V::load(triples<Bytes>.spread[early]);
    const std::byte* const from = src + c * Bytes - 4 * early;
    std::byte* const to = dst + c * dst_stride;
    index_t r = 0;
    for (; (rows - r - side) * Bytes >= 4; r += side)
      transpose_triple_tile<V, Bytes>(from + r * src_stride, src_stride, spread, to + r * Bytes, dst_stride);
    for (; r < rows; r += side) {
      const index_t at = smaller(r, rows - side);
      std::byte lanes[16 * width];
      transpose_triple_tile<V, Bytes>(from + at * src_stride, src_stride, spread, lanes, 16);
      TENLAY_UNROLL
      for (index_t i = 0; i < width; ++i) std::memcpy(to + at * Bytes + i * dst_stride, lanes + 16 * i, 12);
    }
  });
}
