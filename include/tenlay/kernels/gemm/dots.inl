// Products of a few rows with weights that are read where they lie. V is as in generic.inl.
// Each sum runs along the depth, so it has a register to itself, whose lanes are added at the end.

/// One register's worth of the depth.
template <class V, int Rows, int Columns>
TENLAY_ALWAYS_INLINE void dot_step(typename V::floats (&sums)[Rows][Columns], const std::byte* a, index_t a_pitch,
                                   const std::byte* b, index_t b_pitch) noexcept {
  TENLAY_UNROLL
  for (int part = 0; part < V::parts; ++part) {
    typename V::floats left[Rows];
    TENLAY_UNROLL
    for (int r = 0; r < Rows; ++r) left[r] = V::right(a + r * a_pitch, part);
    TENLAY_UNROLL
    for (int c = 0; c < Columns; ++c) {
      const typename V::floats right = V::right(b + c * b_pitch, part);
      TENLAY_UNROLL
      for (int r = 0; r < Rows; ++r) sums[r][c] = V::multiply_add(sums[r][c], left[r], right);
    }
  }
}

/// @param kept `Columns`; or 1, for a column that is left over and stands in for its neighbours.
template <class V, int Rows, int Columns>
TENLAY_NOINLINE void dot_tile(const gemm_dots& dots, index_t row, index_t column, int kept) noexcept {
  constexpr index_t step = V::bytes;
  const std::byte* const a = dots.a + row * dots.a_pitch;
  const std::byte* const b = dots.b + column * dots.b_pitch;
  const index_t b_pitch = kept == 1 ? 0 : dots.b_pitch;
  typename V::floats sums[Rows][Columns];
  TENLAY_UNROLL
  for (int i = 0; i < Rows * Columns; ++i) sums[i / Columns][i % Columns] = V::splat(0);

  const index_t whole = dots.depth_bytes / step * step;
  for (index_t k = 0; k < whole; k += step) {
    TENLAY_UNROLL
    for (int c = 0; c < Columns; ++c) prefetch<2>(b + k, b_pitch * (Columns + c));
    dot_step<V>(sums, a + k, dots.a_pitch, b + k, b_pitch);
  }
  if (whole < dots.depth_bytes) {
    alignas(4) std::byte tails[Columns * step] = {};
    for (int c = 0; c < Columns; ++c) {
      copy_few_bytes<V::bytes / 2>(tails + c * step, b + c * b_pitch + whole, dots.depth_bytes - whole);
    }
    dot_step<V>(sums, a + whole, dots.a_pitch, tails, step);
  }

  TENLAY_UNROLL
  for (int i = 0; i < Rows * Columns; ++i) {
    const index_t c = i % Columns;
    if (c >= kept) continue;
    dots.sums[(row + i / Columns) * dots.sums_stride + column + c] =
        dots.start[column + c] + V::add_lanes(sums[i / Columns][c]);
  }
}

/// Every row from `row` on: in tiles of Rows, and then of half as many.
template <class V, int Rows, int Columns>
TENLAY_ALWAYS_INLINE void dot_columns(const gemm_dots& dots, index_t row, index_t column, int kept) noexcept {
  for (; row + Rows <= dots.rows; row += Rows) dot_tile<V, Rows, Columns>(dots, row, column, kept);
  if constexpr (Rows > 1) dot_columns<V, Rows / 2, Columns>(dots, row, column, kept);
}

template <class V, int Rows>
void dot_rows(const gemm_dots& dots) noexcept {
  constexpr int columns = 4;
  for (index_t column = 0; column < dots.columns;) {
    const int kept = column + columns <= dots.columns ? columns : 1;
    dot_columns<V, Rows, columns>(dots, 0, column, kept);
    column += kept;
  }
}
