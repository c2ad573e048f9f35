// Matrix products. Included once in each tier's namespace and target region.
//
// V is the tier's vector, with `store_narrowed`. It consumes a step in `parts` multiply-adds: `left` broadcasts four
// staged bytes, `right` takes one part of a register of steps, and `multiply_add` joins them.

#include "tenlay/kernels/gemm/dots.inl"
#include "tenlay/kernels/gemm/rows.inl"

/// Multiplies the value at row_at(r) by each register, into the sums of row r from register `first` on. A row's sums
/// are `Width` apart.
template <class V, int Width, int Sums, int Vectors, class RowAt>
TENLAY_ALWAYS_INLINE void add_products(typename V::floats (&sums)[Sums], int first, RowAt row_at,
                                       const typename V::floats (&right)[Vectors]) noexcept {
  constexpr int rows = Sums / Width;
  decltype(V::left(row_at(0))) left[rows];
  TENLAY_UNROLL
  for (int next = 0; next < rows + V::loads_ahead; ++next) {
    if (next < rows) left[next] = V::left(row_at(next));
    const int r = next - V::loads_ahead;
    if (r < 0) continue;
    TENLAY_UNROLL
    for (int v = 0; v < Vectors; ++v)
      sums[r * Width + first + v] = V::multiply_add(sums[r * Width + first + v], left[r], right[v]);
  }
}

/// Adds one part of a step, for one panel.
template <class V, int Vectors, int Width, int Sums>
TENLAY_ALWAYS_INLINE void multiply_step(typename V::floats (&sums)[Sums], int first, const std::byte* a,
                                        const std::byte* b, int part) noexcept {
  typename V::floats right[Vectors];
  TENLAY_UNROLL
  for (int v = 0; v < Vectors; ++v) right[v] = V::right(b + v * V::bytes, part);
  add_products<V, Width>(
      sums, first, [a](int r) { return a + r * gemm_staged_pitch; }, right);
}

/// Keeps the sums of Rows rows and Panels panels, each Vectors wide, in registers.
template <class V, int Vectors, int Rows, int Panels>
TENLAY_NOINLINE void multiply_tile(const gemm_block& block, index_t row, index_t panel) noexcept {
  constexpr index_t lanes = V::bytes / 4;
  constexpr int width = Vectors * Panels;
  constexpr index_t lines = ceil_div(Vectors * V::bytes, 64);  // That a step takes of a panel.
  const index_t panel_size = block.steps * Vectors * V::bytes;
  const index_t column = panel * Vectors * lanes;

  typename V::floats sums[Rows * width];
  TENLAY_UNROLL
  for (int r = 0; r < Rows; ++r) {
    const float* const start = block.start + (row + r) * block.start_stride + column;
    TENLAY_UNROLL
    for (int v = 0; v < width; ++v) sums[r * width + v] = V::load_floats(start + v * lanes);
  }

  const std::byte* a = block.a + row * gemm_staged_pitch;
  const std::byte* b = block.b + panel * panel_size;
  for (const std::byte* const end = b + panel_size; b != end; b += Vectors * V::bytes) {
    TENLAY_UNROLL
    for (index_t line = 0; line < lines * Panels; ++line)
      prefetch<1>(b + line / lines * panel_size, gemm_prefetch_bytes + line % lines * 64);
    TENLAY_UNROLL
    for (int part = 0; part < V::parts; ++part, a += 4) {
      TENLAY_UNROLL
      for (int p = 0; p < Panels; ++p) multiply_step<V, Vectors, width>(sums, p * Vectors, a, b + p * panel_size, part);
    }
  }

  float* const out = block.sums + row * block.sums_stride + column;
  const index_t out_stride = block.sums_stride;
  TENLAY_UNROLL
  for (int r = 0; r < Rows; ++r) {
    TENLAY_UNROLL
    for (int v = 0; v < width; ++v) V::store(out + r * out_stride + v * lanes, sums[r * width + v]);
  }
}

/// One panel for `count` rows, where count <= Rows.
template <class V, int Vectors, int Rows>
TENLAY_ALWAYS_INLINE void multiply_rows(const gemm_block& block, index_t row, index_t count, index_t panel) noexcept {
  if constexpr (Rows > 1) {
    if (count < Rows) return multiply_rows<V, Vectors, Rows - 1>(block, row, count, panel);
  }
  multiply_tile<V, Vectors, Rows, 1>(block, row, panel);
}

/// With few rows, several panels go at once so that eight sums hide the latency of a multiply-add.
/// @return How many panels were done.
template <class V, int Vectors, int Rows>
index_t multiply_few_rows(const gemm_block& block) noexcept {
  constexpr int panels = 8 / (Vectors * Rows);
  index_t panel = 0;
  if constexpr (panels > 1) {
    if (block.rows != Rows) return multiply_few_rows<V, Vectors, 2 * Rows>(block);
    for (; panel + panels <= block.panels; panel += panels) multiply_tile<V, Vectors, Rows, panels>(block, 0, panel);
  }
  return panel;
}

template <class V, int Rows, int Vectors>
void multiply(const gemm_block& block) noexcept {
  // Rows are shared evenly among the tiles: 8 is faster as 4 + 4 than as 6 + 2.
  const index_t tiles = ceil_div(block.rows, Rows);
  const index_t shorter = block.rows / tiles;
  const index_t taller_tiles = block.rows % tiles;
  for (index_t panel = multiply_few_rows<V, Vectors, 1>(block); panel < block.panels; ++panel) {
    for (index_t tile = 0, row = 0; tile < tiles; ++tile) {
      const index_t count = shorter + (tile < taller_tiles ? 1 : 0);
      multiply_rows<V, Vectors, Rows>(block, row, count, panel);
      row += count;
    }
  }
}

/// A tile has Rows by Vectors registers over packed weights, and DotRows by 4 over those that are not.
template <class V, int Rows, int Vectors, int DotRows>
constexpr gemm_kernel widening_kernel(std::string_view name, isa needs) noexcept {
  return {name,
          needs,
          gemm_kind::bf16,
          Rows,
          Vectors * V::bytes / 4,
          widen_row<V>,
          multiply<V, Rows, Vectors>,
          pack_rows<V, Vectors>,
          dot_rows<V, DotRows>,
          scale_row<V>,
          {nullptr, narrow_row<V>}};
}
