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

template <class V, conv_finish Finish, int Vectors, index_t Panel = Vectors* V::bytes / 4>
TENLAY_NOINLINE void finish_patches(const winograd_output& given, const conv_target& target) noexcept {
  if constexpr (Vectors > 1) {
    if (target.channels <= (Vectors - 1) * V::bytes / 4)
      return finish_patches<V, Finish, Vectors - 1, Panel>(given, target);
  }
  const winograd_output block = given;
  const conv_writer<V, Finish, Vectors> writer(target);
  index_t row = block.first / ceil_div(block.columns, 2) * 2;
  index_t column = block.first % ceil_div(block.columns, 2) * 2;
  for (index_t patch = 0; patch < block.count; ++patch) {
    typename V::ints sums[2][2][Vectors];
    TENLAY_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      typename V::ints outputs[2][2];
      gather_patch<V, Panel>(block.products + patch * Panel + v * (V::bytes / 4), outputs);
      const typename V::ints bias = V::load(block.biases + v * V::bytes);
      TENLAY_UNROLL
      for (int i = 0; i < 4; ++i) sums[i / 2][i % 2][v] = V::template add<4>(V::quarter(outputs[i / 2][i % 2]), bias);
    }
    writer.write(sums[0], row, column, block.columns - column);
    if (row + 1 < block.rows) writer.write(sums[1], row + 1, column, block.columns - column);
    column += 2;
    if (column >= block.columns) column = 0, row += 2;
  }
}

/// Sums are rare, so one register's code serves for the whole panel.
template <class V, int Vectors>
void finish_patch_sums(const winograd_output& given, const conv_target& whole) noexcept {
  constexpr index_t lanes = V::bytes / 4;
  winograd_output block = given;
  conv_target target = whole;
  for (index_t first = 0; first < whole.channels; first += lanes, block.products += lanes, block.biases += V::bytes) {
    target.data = static_cast<std::int32_t*>(whole.data) + first;
    finish_patches<V, conv_finish::sums, 1, Vectors * lanes>(block, target);
  }
}

/// A dense kernel of 16-bit values, with these transforms added.
template <class V, int Pixels, int Vectors>
constexpr conv_kernel winograd_kernel(std::string_view name, std::string_view winograd_name, isa needs) noexcept {
  conv_kernel kernel = dense_kernel<V, Pixels, Vectors>(name, needs);
  kernel.winograd_name = winograd_name;
  kernel.transform_patches = transform_patches<V>;
  kernel.loops[0].finish_patches = finish_patch_sums<V, Vectors>;
  kernel.loops[1].finish_patches = finish_patches<V, conv_finish::fp32, Vectors>;
  kernel.loops[2].finish_patches = finish_patches<V, conv_finish::fixed_point, Vectors>;
  return kernel;
}
