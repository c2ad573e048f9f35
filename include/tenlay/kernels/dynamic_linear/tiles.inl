// The fp32 half of a product of int8 rows with int4 or int8 weights. Included once in each tier's namespace and target
// region, which then defines `run_sums`. V is as in gemm/generic.inl, and has `to_floats`.

/// Calls visit(row, vector) for each register of a tile.
template <int Rows, int Vectors, class Visit>
TENLAY_ALWAYS_INLINE void across_tile(const Visit& visit) noexcept {
  TENLAY_UNROLL
  for (int i = 0; i < Rows * Vectors; ++i) visit(i / Vectors, i % Vectors);
}

/// The exact sums of one run.
template <class V, weight_kind Kind, int Rows, int Vectors>
TENLAY_ALWAYS_INLINE void run_sums(typename V::ints (&sums)[Rows][Vectors], const std::byte* a,
                                   const std::byte* b) noexcept;

/// One tile of rows with one panel.
template <class V, weight_kind Kind, int Rows, int Vectors>
TENLAY_LEAF void quantized_tile(const dynamic_block& block, index_t row, index_t panel) noexcept {
  constexpr index_t lanes = V::bytes / 4;
  constexpr index_t columns = Vectors * lanes;
  constexpr index_t run_lines = (weight_run_bytes(Kind) * columns + 63) / 64;
  const row_scaling* const scalings = block.scalings + row;
  const std::byte* const header = block.b + panel * block.panel_bytes;
  const auto header_row = [&](int index, int v) { return V::load_floats(header + (index * Vectors + v) * V::bytes); };

  typename V::floats totals[Rows][Vectors];
  across_tile<Rows, Vectors>([&](int r, int v) { totals[r][v] = V::splat(scalings[r].zero_point) * header_row(0, v); });

  const std::byte* a = block.a + row * block.groups * block.group_runs * run_bytes(Kind);
  const std::byte* b = header + panel_header_bytes(Kind) * columns;
  for (index_t group = 0; group < block.groups; ++group) {
    const auto* const scales = static_cast<const bf16*>(static_cast<const void*>(b));
    b += group_header_bytes(Kind) * columns;
    for (index_t run = 0; run < block.group_runs;
         ++run, a += Rows * run_bytes(Kind), b += weight_run_bytes(Kind) * columns) {
      TENLAY_UNROLL
      for (index_t line = 0; line < run_lines; ++line) prefetch<2>(b, 4096 + 64 * line);
      typename V::ints sums[Rows][Vectors];
      run_sums<V, Kind>(sums, a, b);
      across_tile<Rows, Vectors>([&](int r, int v) {
        if constexpr (bits_of(Kind) == 4) {
          totals[r][v] = V::multiply_add(totals[r][v], V::to_floats(sums[r][v]), V::widen(scales + v * lanes));
        } else {
          totals[r][v] += V::to_floats(sums[r][v]);
        }
      });
    }
  }

  float* const out = block.out + row * block.out_stride + panel * columns;
  const index_t out_stride = block.out_stride;
  const typename V::floats low = V::splat(block.clamp.low);
  const typename V::floats high = V::splat(block.clamp.high);
  across_tile<Rows, Vectors>([&](int r, int v) {
    if constexpr (Kind == weight_kind::int8) totals[r][v] *= header_row(2, v);
    const typename V::floats value = V::multiply_add(header_row(1, v), V::splat(scalings[r].scale), totals[r][v]);
    V::store(out + r * out_stride + v * lanes, V::clamp(value, low, high));
  });
}

/// The tile that starts at `row`, which has Rows rows unless fewer are left.
template <class V, weight_kind Kind, int Rows, int Vectors>
TENLAY_ALWAYS_INLINE void quantized_rows(const dynamic_block& block, index_t row, index_t panel) noexcept {
  if constexpr (Rows > 1) {
    if (row + Rows > block.rows) return quantized_rows<V, Kind, Rows - 1, Vectors>(block, row, panel);
  }
  quantized_tile<V, Kind, Rows, Vectors>(block, row, panel);
}

template <class V, weight_kind Kind, int Rows, int Vectors>
void multiply_quantized(const dynamic_block& block) noexcept {
  for (index_t panel = 0; panel < block.panels; ++panel) {
    for (index_t row = 0; row < block.rows; row += Rows) quantized_rows<V, Kind, Rows, Vectors>(block, row, panel);
  }
}

template <class V, weight_kind Kind, int Rows, int Vectors>
constexpr dynamic_kernel quantized_kernel(std::string_view name, isa needs, const dynamic_rows& steps) noexcept {
  return {name, needs, Kind, Rows, Vectors * V::bytes / 4, multiply_quantized<V, Kind, Rows, Vectors>, steps};
}
