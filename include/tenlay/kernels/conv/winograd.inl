// The transforms of Winograd's F(2x2, 3x3). Included once in each tier's namespace and target region.
//
// V has `bytes`, `ints`, `load`, `store`, `quarter`, and `add` and `subtract` for lanes of 2 and of 4 bytes, which
// wrap.

/// The same step down the columns of a patch, and then along its rows.
template <class V>
TENLAY_ALWAYS_INLINE void spread_inputs(typename V::ints (&line)[4]) noexcept {
  const typename V::ints second = line[1];
  line[0] = V::template subtract<2>(line[0], line[2]);
  line[1] = V::template add<2>(second, line[2]);
  line[2] = V::template subtract<2>(line[2], second);
  line[3] = V::template subtract<2>(second, line[3]);
}

template <class V>
void transform_patches(const winograd_input& given) noexcept {
  const winograd_input block = given;  // Stores of vectors could alias the original.
  for (index_t at = 0; at < block.run_bytes; at += V::bytes) {
    const std::byte* from = block.staged + at;
    const auto next_column = [&](typename V::ints(&column)[4]) {
      TENLAY_UNROLL
      for (int y = 0; y < 4; ++y) column[y] = V::load(from + y * block.row_bytes);
      spread_inputs<V>(column);
      from += block.pixel_bytes;
    };
    // Neighbouring patches share two columns.
    typename V::ints columns[4][4];
    next_column(columns[0]);
    next_column(columns[1]);
    for (index_t patch = 0; patch < block.patches; ++patch) {
      next_column(columns[2]);
      next_column(columns[3]);
      std::byte* to = block.out + patch * block.run_bytes + at;
      TENLAY_UNROLL
      for (int y = 0; y < 4; ++y) {
        typename V::ints row[4] = {columns[0][y], columns[1][y], columns[2][y], columns[3][y]};
        spread_inputs<V>(row);
        TENLAY_UNROLL
        for (int x = 0; x < 4; ++x, to += block.position_bytes) V::store(to, row[x]);
        columns[0][y] = columns[2][y];
        columns[1][y] = columns[3][y];
      }
    }
  }
}

template <class V>
TENLAY_ALWAYS_INLINE void gather_products(const typename V::ints (&line)[4], typename V::ints& first,
                                          typename V::ints& second) noexcept {
  first = V::template add<4>(V::template add<4>(line[0], line[1]), line[2]);
  second = V::template subtract<4>(V::template subtract<4>(line[1], line[2]), line[3]);
}

/// The four outputs of one patch, for one register of channels, less their bias and four times too large.
template <class V, index_t Panel>
TENLAY_ALWAYS_INLINE void gather_patch(const std::int32_t* products, typename V::ints (&outputs)[2][2]) noexcept {
  typename V::ints halves[2][4];
  TENLAY_UNROLL
  for (int y = 0; y < 4; ++y) {
    typename V::ints row[4];
    TENLAY_UNROLL
    for (int x = 0; x < 4; ++x) row[x] = V::load(products + (4 * y + x) * winograd_batch * Panel);
    gather_products<V>(row, halves[0][y], halves[1][y]);
  }
  TENLAY_UNROLL
  for (int x = 0; x < 2; ++x) gather_products<V>(halves[x], outputs[0][x], outputs[1][x]);
}

template <class V, index_t Panel>
void gather_patches(const winograd_output& given) noexcept {
  const winograd_output block = given;
  index_t row = block.first / ceil_div(block.columns, 2) * 2;
  index_t column = block.first % ceil_div(block.columns, 2) * 2;
  for (index_t patch = 0; patch < block.count; ++patch) {
    for (index_t c = 0; c < block.channels; c += V::bytes / 4) {
      typename V::ints outputs[2][2];
      gather_patch<V, Panel>(block.products + patch * Panel + c, outputs);
      const typename V::ints bias = V::load(block.biases + 4 * c);
      TENLAY_UNROLL
      for (int i = 0; i < 4; ++i) {
        if (row + i / 2 == block.rows || column + i % 2 == block.columns) continue;
        V::store(block.sums + ((row + i / 2) * block.columns + column + i % 2) * Panel + c,
                 V::template add<4>(V::quarter(outputs[i / 2][i % 2]), bias));
      }
    }
    column += 2;
    if (column >= block.columns) column = 0, row += 2;
  }
}

/// A dense kernel of 16-bit values, with these transforms added.
template <class V, int Pixels, int Vectors>
constexpr conv_kernel winograd_kernel(std::string_view name, std::string_view winograd_name, isa needs) noexcept {
  conv_kernel kernel = dense_kernel<V, Pixels, Vectors>(name, needs);
  kernel.winograd_name = winograd_name;
  kernel.transform_patches = transform_patches<V>;
  kernel.gather_patches = gather_patches<V, Vectors * V::bytes / 4>;
  return kernel;
}
