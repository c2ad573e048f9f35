#pragma once

#include "tenlay/simd/neon/vector.hpp"

#if TENLAY_WITH_NEON

TENLAY_TARGET_BEGIN(TENLAY_NEON_WITH("i8mm"))
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon_i8mm {

/// Rows x Vectors registers of sums, held as the 2x2 blocks that smmla works on: two rows by two columns, from eight
/// bytes of each. An odd last row is paired with itself.
template <int Rows, int Vectors>
class matrix_sums {
 public:
  static constexpr int column_pairs = 2 * Vectors;

  /// @param start start(v) gives register v of every row.
  template <class Start>
  TENLAY_ALWAYS_INLINE explicit matrix_sums(Start start) noexcept {
    TENLAY_UNROLL
    for (int i = 0; i < row_pairs * Vectors; ++i) {
      const int32x4_t row = start(i % Vectors);
      blocks_[i / Vectors][i % Vectors * 2] = neon::vector::zip_low<8>(row, row);
      blocks_[i / Vectors][i % Vectors * 2 + 1] = neon::vector::zip_high<8>(row, row);
    }
  }

  /// @param row row(r) points to eight bytes. @param columns columns(pair) gives eight bytes of each of two.
  template <class Row, class Columns>
  TENLAY_ALWAYS_INLINE void add(Row row, Columns columns) noexcept {
    int8x16_t left[row_pairs];
    TENLAY_UNROLL
    for (int r = 0; r < row_pairs; ++r) {
      left[r] =
          vcombine_s8(neon::vector::load_half(row(2 * r)), neon::vector::load_half(row(smaller(2 * r + 1, Rows - 1))));
    }
    TENLAY_UNROLL
    for (int c = 0; c < column_pairs; ++c) {
      const int32x4_t right = columns(c);
      TENLAY_UNROLL
      for (int r = 0; r < row_pairs; ++r)
        __asm__ volatile("smmla %0.4s, %1.16b, %2.16b" : "+w"(blocks_[r][c]) : "w"(left[r]), "w"(right));
    }
  }

  TENLAY_ALWAYS_INLINE void to_rows(int32x4_t (&sums)[Rows][Vectors]) const noexcept {
    TENLAY_UNROLL
    for (int i = 0; i < Rows * Vectors; ++i) {
      const int r = i / Vectors;
      const int32x4_t first = blocks_[r / 2][i % Vectors * 2];
      const int32x4_t second = blocks_[r / 2][i % Vectors * 2 + 1];
      sums[r][i % Vectors] =
          r % 2 == 0 ? neon::vector::zip_low<8>(first, second) : neon::vector::zip_high<8>(first, second);
    }
  }

 private:
  static constexpr int row_pairs = (Rows + 1) / 2;
  int32x4_t blocks_[row_pairs][column_pairs];
};

}  // namespace neon_i8mm
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif
