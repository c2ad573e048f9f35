// Transposes in registers. Included once in each tier's namespace and target region, so it has no guard.
//
// V has `bytes`, the type `ints`, `load_lanes`, `store`, `zip_low<Bytes>` and `zip_high<Bytes>`. Zips work within each
// 128-bit lane, so the lanes are filled from different rows while loading, and no shuffle has to cross them.

/// Moves V::bytes / Bytes rows of 16 / Bytes columns.
template <class V, int Bytes>
TENLAY_ALWAYS_INLINE void transpose_tile(const std::byte* src, index_t src_stride, std::byte* dst,
                                         index_t dst_stride) noexcept {
  constexpr int side = 16 / Bytes;
  typename V::ints rows[side];
  TENLAY_UNROLL
  for (int i = 0; i < side; ++i) rows[i] = V::load_lanes(src + i * src_stride, side * src_stride);

  // Each round is a perfect shuffle, which rotates the bits of an element's position by one.
  TENLAY_UNROLL
  for (int round = 0; round < __builtin_ctz(side); ++round) {
    typename V::ints zipped[side];
    TENLAY_UNROLL
    for (int i = 0; i < side; i += 2) {
      zipped[i] = V::template zip_low<Bytes>(rows[i / 2], rows[(i + side) / 2]);
      zipped[i + 1] = V::template zip_high<Bytes>(rows[i / 2], rows[(i + side) / 2]);
    }
    TENLAY_UNROLL
    for (int i = 0; i < side; ++i) rows[i] = zipped[i];
  }

  TENLAY_UNROLL
  for (int i = 0; i < side; ++i) V::store(dst + i * dst_stride, rows[i]);
}

/// The last tile of each side overlaps the one before it. What is smaller than one tile goes to `Smaller`.
template <class V, int Bytes, transpose_fn* Smaller = scalar::transpose<Bytes>>
void transpose(index_t rows, index_t columns, const std::byte* src, index_t src_stride, std::byte* dst,
               index_t dst_stride) noexcept {
  constexpr index_t tile_rows = V::bytes / Bytes;
  constexpr index_t tile_columns = 16 / Bytes;
  if (rows < tile_rows || columns < tile_columns) return Smaller(rows, columns, src, src_stride, dst, dst_stride);

  for (index_t column = 0; column < columns; column += tile_columns) {
    const index_t c = smaller(column, columns - tile_columns);
    for (index_t row = 0; row < rows; row += tile_rows) {
      const index_t r = smaller(row, rows - tile_rows);
      transpose_tile<V, Bytes>(src + r * src_stride + c * Bytes, src_stride, dst + c * dst_stride + r * Bytes,
                               dst_stride);
    }
  }
}
