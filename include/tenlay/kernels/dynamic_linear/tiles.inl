// The fp32 half of a product of int8 rows with int4 or int8 weights. Included once in each tier's namespace and target
// region, which then defines `run_sums`. V is as in gemm/generic.inl, and has `to_floats`. If it `pairs_rows`, the
// two registers of a pair of rows each hold half the columns of both, and it has `halves`.

/// Calls visit(row, vector) for each register of a tile. After a loop, g++ would keep dead stores of their values.
template <int Rows, int Vectors, int First = 0, class Visit>
TENLAY_ALWAYS_INLINE void across_tile(const Visit& visit) noexcept {
  visit(First / Vectors, First % Vectors);
  if constexpr (First + 1 < Rows * Vectors) across_tile<Rows, Vectors, First + 1>(visit);
}

/// The exact sums of one run.
template <class V, weight_kind Kind, int Rows, int Vectors>
TENLAY_ALWAYS_INLINE void run_sums(typename V::ints (&sums)[Rows][Vectors], const std::byte* a,
                                   const std::byte* b) noexcept;

/// The running totals of one tile of rows with one panel.
template <class V, weight_kind Kind, int Rows, int Vectors>
class quantized_totals {
 public:
  TENLAY_ALWAYS_INLINE quantized_totals(const dynamic_block& block, index_t row) noexcept
      : block_(block), a_(block.a + row * block.groups * block.group_runs * run_bytes(Kind)), row_(row) {
    across_tile<Rows, Vectors>([&](int r, int v) {
      totals_[r][v] =
          by_row(r, [&](int i) { return block.scalings[row + i].zero_point; }) * by_column(r, block.header, v);
    });
  }

  TENLAY_ALWAYS_INLINE void add_offsets() noexcept {
    const std::byte* a = a_;
    for (index_t run = 0; run < block_.groups * block_.group_runs; ++run, a += Rows * run_bytes(Kind)) {
      const float* const offsets = block_.offsets + (block_.group_runs == 1 ? run : run / block_.group_runs) * columns;
      const auto correction = [&](int i) { return static_cast<float>(ending(a, i).correction) * ending(a, i).scale; };
      across_tile<Rows, Vectors>([&](int r, int v) {
        totals_[r][v] = V::multiply_add(totals_[r][v], by_row(r, correction), by_column(r, offsets, v));
      });
    }
  }

  template <bool OwnScales>
  TENLAY_ALWAYS_INLINE void add_products() noexcept {
    constexpr index_t run_lines = ceil_div((weight_run_bytes(Kind) + 4) * columns, 64);  // With its factors.
    const std::byte* a = a_;
    const std::byte* b = block_.b;
    const float* scales = block_.scales;
    index_t ahead = 8192;
    index_t left_in_group = block_.group_runs;
    for (index_t left = block_.groups * block_.group_runs; left > 0; --left) {
      TENLAY_UNROLL
      for (index_t line = 0; line < run_lines; ++line) prefetch<Rows == 1 ? 1 : 2>(block_.header, ahead + 64 * line);
      typename V::ints sums[Rows][Vectors];
      run_sums<V, Kind>(sums, a, b);
      __asm__ volatile("" : "+r"(scales), "+r"(a));  // Or g++ loads the factors early, and spills a total for them.
      across_tile<Rows, Vectors>([&](int r, int v) {
        floats sum = V::to_floats(sums[r][v]);
        if constexpr (OwnScales) sum *= by_row(r, [&](int i) { return ending(a, i).scale; });
        totals_[r][v] = V::multiply_add(totals_[r][v], sum, by_column(r, scales, v));
      });
      a += Rows * run_bytes(Kind), b += weight_run_bytes(Kind) * columns, ahead += block_.run_share;
      if (--left_in_group == 0) left_in_group = block_.group_runs, scales += columns;
    }
  }

  TENLAY_ALWAYS_INLINE void store() const noexcept {
    const dynamic_block block = block_;  // Stores of vectors could alias the original.
    const floats low = V::splat(block.clamp.low);
    const floats high = V::splat(block.clamp.high);
    across_tile<Rows, Vectors>([&](int r, int v) {
      floats total = totals_[r][v];
      if constexpr (V::pairs_rows) {
        if (is_paired(r)) total = V::halves(totals_[r & ~1][v], totals_[smaller(r | 1, Rows - 1)][v], r % 2);
      }
      const floats bias = V::load_floats(block.header + columns + v * lanes);
      const floats value = V::multiply_add(bias, V::splat(block.scalings[row_ + r].scale), total);
      V::store(block.out + (row_ + r) * block.out_stride + v * lanes, V::clamp(value, low, high));
    });
  }

 private:
  using floats = typename V::floats;
  static constexpr index_t lanes = V::bytes / 4;
  static constexpr index_t columns = Vectors * lanes;

  static constexpr bool is_paired(int r) noexcept { return (r | 1) < Rows; }

  static TENLAY_ALWAYS_INLINE run_ending ending(const std::byte* a, int r) noexcept {
    const std::byte* const end = a + r * run_bytes(Kind) + run_depth(Kind);
    return {read<std::int32_t>(end), read<float>(end + 4)};
  }

  /// These two give each lane of a register of row r the value that belongs to it.
  template <class OfRow>
  static TENLAY_ALWAYS_INLINE floats by_row(int r, const OfRow& of_row) noexcept {
    if constexpr (V::pairs_rows) {
      if (is_paired(r)) return V::halves(V::splat(of_row(r & ~1)), V::splat(of_row(r | 1)), 0);
    }
    return V::splat(of_row(r));
  }
  static TENLAY_ALWAYS_INLINE floats by_column(int r, const float* row, int v) noexcept {
    const floats values = V::load_floats(row + v * lanes);
    if constexpr (V::pairs_rows) {
      if (is_paired(r)) return V::halves(values, values, r % 2);
    }
    return values;
  }

  floats totals_[Rows][Vectors];
  const dynamic_block& block_;
  const std::byte* a_;
  index_t row_;
};

template <class V, weight_kind Kind, int Rows, int Vectors, bool OwnScales>
TENLAY_LEAF void quantized_tile(const dynamic_block& block, index_t row) noexcept {
  quantized_totals<V, Kind, Rows, Vectors> totals(block, row);
  if (block.offsets != nullptr) totals.add_offsets();
  totals.template add_products<OwnScales>();
  totals.store();
}

/// The tile that starts at `row`, which has Rows rows unless fewer are left.
template <class V, weight_kind Kind, int Rows, int Vectors>
TENLAY_ALWAYS_INLINE void quantized_rows(const dynamic_block& block, index_t row) noexcept {
  if constexpr (Rows > 1) {
    if (row + Rows > block.rows) return quantized_rows<V, Kind, Rows - 1, Vectors>(block, row);
  }
  block.own_scales ? quantized_tile<V, Kind, Rows, Vectors, true>(block, row)
                   : quantized_tile<V, Kind, Rows, Vectors, false>(block, row);
}

template <class V, weight_kind Kind, int Rows, int Vectors>
void multiply_quantized(const dynamic_block& block) noexcept {
  for (index_t row = 0; row < block.rows; row += Rows) quantized_rows<V, Kind, Rows, Vectors>(block, row);
}

template <class V, weight_kind Kind, int Rows, int Vectors>
constexpr dynamic_kernel quantized_kernel(std::string_view name, isa needs, const dynamic_rows& steps) noexcept {
  return {name, needs, Kind, Rows, Vectors * V::bytes / 4, multiply_quantized<V, Kind, Rows, Vectors>, steps};
}
