// Products of int8 rows with int4 or int8 weights. Included once in each tier's namespace and target region.
//
// V is as in gemm_bf16.inl, and has `zero`, `to_floats`, `low_nibbles`, `high_nibbles` and `dot`, which multiplies
// unsigned weights by signed inputs. Where V `takes_bytes`, `dot` adds fours of products in int32. Elsewhere it adds
// pairs in int16, which hold a whole run only if the weights are nibbles; `add_pairs` then scales and joins them.

/// Calls visit(row, vector) for each register of a tile.
template <int Rows, int Vectors, class Visit>
TENLAY_ALWAYS_INLINE void across_tile(const Visit& visit) noexcept {
  TENLAY_UNROLL
  for (int i = 0; i < Rows * Vectors; ++i) visit(i / Vectors, i % Vectors);
}

enum class weight_part : std::uint8_t { low_nibbles, high_nibbles, both_nibbles, bytes };

/// Adds the products of one run of inputs with a part of its weights.
template <class V, weight_part Part, int Rows, int Vectors>
TENLAY_ALWAYS_INLINE void dot_run(typename V::ints (&sums)[Rows][Vectors], const std::byte* a,
                                  const std::byte* b) noexcept {
  constexpr bool both = Part == weight_part::both_nibbles;
  typename V::ints loaded[Vectors];
  TENLAY_UNROLL
  for (int quad = 0; quad < run_depth / 4; ++quad) {
    const bool high = both ? quad % 2 == 1 : Part == weight_part::high_nibbles;
    typename V::ints weights[Vectors];
    TENLAY_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      if (!both || !high) loaded[v] = V::load(b + ((both ? quad / 2 : quad) * Vectors + v) * V::bytes);
      weights[v] = Part == weight_part::bytes ? loaded[v]
                   : high                     ? V::high_nibbles(loaded[v])
                                              : V::low_nibbles(loaded[v]);
    }
    TENLAY_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const typename V::ints inputs = V::broadcast32(a + r * run_bytes + index_t{4} * quad);
      TENLAY_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[r][v] = V::dot(sums[r][v], weights[v], inputs);
    }
  }
}

/// The exact sums of one run.
template <class V, weight_kind Kind, int Rows, int Vectors>
TENLAY_ALWAYS_INLINE void run_sums(typename V::ints (&sums)[Rows][Vectors], const std::byte* a,
                                   const std::byte* b) noexcept {
  constexpr bool nibbles = Kind == weight_kind::int4;
  const auto correction = [&](int r) { return V::broadcast32(a + r * run_bytes + run_depth); };
  if constexpr (V::takes_bytes) {
    across_tile<Rows, Vectors>([&](int r, int v) { sums[r][v] = correction(r); });
    dot_run<V, nibbles ? weight_part::both_nibbles : weight_part::bytes>(sums, a, b);
  } else {
    typename V::ints pairs[Rows][Vectors];
    across_tile<Rows, Vectors>([&](int r, int v) { pairs[r][v] = V::zero(); });
    dot_run<V, nibbles ? weight_part::both_nibbles : weight_part::low_nibbles>(pairs, a, b);
    across_tile<Rows, Vectors>([&](int r, int v) { sums[r][v] = V::add_pairs(correction(r), pairs[r][v], 1); });
    if constexpr (!nibbles) {
      across_tile<Rows, Vectors>([&](int r, int v) { pairs[r][v] = V::zero(); });
      dot_run<V, weight_part::high_nibbles>(pairs, a, b);
      across_tile<Rows, Vectors>([&](int r, int v) { sums[r][v] = V::add_pairs(sums[r][v], pairs[r][v], 16); });
    }
  }
}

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

  const std::byte* a = block.a + row * block.groups * block.group_runs * run_bytes;
  const std::byte* b = header + panel_header_bytes(Kind) * columns;
  for (index_t group = 0; group < block.groups; ++group) {
    const auto* const scales = static_cast<const bf16*>(static_cast<const void*>(b));
    b += group_header_bytes(Kind) * columns;
    for (index_t run = 0; run < block.group_runs; ++run, a += Rows * run_bytes, b += weight_run_bytes(Kind) * columns) {
      TENLAY_UNROLL
      for (index_t line = 0; line < run_lines; ++line) prefetch(b, 4096 + 64 * line);
      typename V::ints sums[Rows][Vectors];
      run_sums<V, Kind>(sums, a, b);
      across_tile<Rows, Vectors>([&](int r, int v) {
        if constexpr (Kind == weight_kind::int4) {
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
