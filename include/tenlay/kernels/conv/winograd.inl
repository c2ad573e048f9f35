// The transforms of Winograd's method. Included once in each tier's namespace and target region, after its lanes.
// Each is the same step down the columns of a patch, and then along its rows. All arithmetic wraps.

using uint16_lanes = std::uint16_t __attribute__((vector_size(register_bytes)));

TENLAY_ALWAYS_INLINE void spread_inputs(uint16_lanes (&x)[4]) noexcept {
  const uint16_lanes second = x[1];
  x[0] -= x[2];
  x[1] += x[2];
  x[2] -= second;
  x[3] = second - x[3];
}

TENLAY_ALWAYS_INLINE void spread_inputs(uint16_lanes (&x)[6]) noexcept {
  const uint16_lanes even = x[4] - x[2];
  const uint16_lanes odd = x[3] - x[1];
  const uint16_lanes steep_even = x[4] - 4 * x[2];
  const uint16_lanes steep_odd = x[3] - 4 * x[1];
  x[0] = 4 * (x[0] - x[2]) + even;
  x[5] -= x[3] + 4 * odd;
  x[1] = steep_even + steep_odd;
  x[2] = steep_even - steep_odd;
  x[3] = even + 2 * odd;
  x[4] = even - 2 * odd;
}

/// The outputs take the first places.
TENLAY_ALWAYS_INLINE void gather_products(uint32_lanes (&m)[4]) noexcept {
  m[0] += m[1] + m[2];
  m[1] -= m[2] + m[3];
}

TENLAY_ALWAYS_INLINE void gather_products(uint32_lanes (&m)[6]) noexcept {
  const uint32_lanes sums[2] = {m[1] + m[2], m[3] + m[4]};
  const uint32_lanes differences[2] = {m[1] - m[2], 2 * (m[3] - m[4])};
  m[0] += sums[0] + sums[1];
  m[1] = differences[0] + differences[1];
  m[2] = sums[0] + 4 * sums[1];
  m[3] = differences[0] + 4 * (differences[1] + m[5]);
}

/// Divides by `winograd_gain`. Of 576, the factor 9 has an inverse in 32 bits.
template <int Patch>
TENLAY_ALWAYS_INLINE uint32_lanes without_gain(uint32_lanes sums) noexcept {
  return as_unsigned(Patch == 2 ? as_signed(sums) >> 2 : as_signed(sums * 0x38E38E39U) >> 6);
}

template <class V, int Patch>
void transform_patches(const winograd_input& given) noexcept {
  constexpr int side = Patch + 2;
  const winograd_input block = given;  // Stores of vectors could alias the original.
  for (index_t at = 0; at < block.run_bytes; at += V::bytes) {
    const std::byte* from = block.staged + at;
    uint16_lanes columns[side][side];
    for (index_t patch = 0; patch < block.patches; ++patch) {
      // Neighbouring patches share two columns.
      for (int x = patch == 0 ? 0 : 2; x < side; ++x, from += block.pixel_bytes) {
        uint16_lanes column[side];
        TENLAY_UNROLL
        for (int y = 0; y < side; ++y)
          column[y] = __builtin_bit_cast(uint16_lanes, V::load(from + y * block.row_bytes));
        spread_inputs(column);
        TENLAY_UNROLL
        for (int y = 0; y < side; ++y) columns[x][y] = column[y];
      }
      std::byte* to = block.out + patch * block.run_bytes + at;
      for (int y = 0; y < side; ++y) {
        uint16_lanes row[side];
        TENLAY_UNROLL
        for (int x = 0; x < side; ++x) row[x] = columns[x][y];
        columns[0][y] = row[Patch], columns[1][y] = row[Patch + 1];
        spread_inputs(row);
        TENLAY_UNROLL
        for (int x = 0; x < side; ++x, to += block.position_bytes)
          V::store(to, __builtin_bit_cast(typename V::ints, row[x]));
      }
    }
  }
}

/// One register of a patch's channels. @param outputs How many of its rows and columns are wanted.
template <class V, int Patch, index_t Panel>
TENLAY_ALWAYS_INLINE void gather_patch(const std::int32_t* products, uint32_lanes biases, size2d outputs,
                                       std::int32_t* sums, index_t row_stride) noexcept {
  constexpr int side = Patch + 2;
  constexpr index_t position = winograd_position_sums(Panel);
  uint32_lanes rows[Patch][side];
  for (int x = 0; x < side; ++x) {
    uint32_lanes column[side];
    TENLAY_UNROLL
    for (int y = 0; y < side; ++y) column[y] = as_unsigned(V::load(products + (y * side + x) * position));
    gather_products(column);
    TENLAY_UNROLL
    for (int y = 0; y < Patch; ++y) rows[y][x] = column[y];
  }
  for (index_t y = 0; y < outputs.height; ++y, sums += row_stride) {
    uint32_lanes row[side];
    TENLAY_UNROLL
    for (int x = 0; x < side; ++x) row[x] = rows[y][x];
    gather_products(row);
    TENLAY_UNROLL
    for (int x = 0; x < Patch; ++x) {
      if (x < outputs.width)
        V::store(sums + x * Panel, __builtin_bit_cast(typename V::ints, without_gain<Patch>(row[x]) + biases));
    }
  }
}

template <class V, int Patch, index_t Panel>
void gather_patches(const winograd_output& given) noexcept {
  const winograd_output block = given;
  index_t row = block.first / ceil_div(block.columns, Patch) * Patch;
  index_t column = block.first % ceil_div(block.columns, Patch) * Patch;
  for (index_t patch = 0; patch < block.count; ++patch) {
    const size2d outputs{smaller<index_t>(Patch, block.rows - row), block.columns - column};
    for (index_t c = 0; c < block.channels; c += V::bytes / 4) {
      gather_patch<V, Patch, Panel>(block.products + patch * Panel + c, as_unsigned(V::load(block.biases + 4 * c)),
                                    outputs, block.sums + (row * block.columns + column) * Panel + c,
                                    block.columns * Panel);
    }
    column += Patch;
    if (column >= block.columns) column = 0, row += Patch;
  }
}

/// A dense kernel of 16-bit values, with these transforms added.
template <class V, int Pixels, int Vectors>
constexpr conv_kernel winograd_kernel(std::string_view name, std::string_view winograd_name, isa needs) noexcept {
  conv_kernel kernel = dense_kernel<V, Pixels, Vectors>(name, needs);
  kernel.winograd_name = winograd_name;
  kernel.winograd[0] = {transform_patches<V, 2>, gather_patches<V, 2, Vectors * V::bytes / 4>};
  kernel.winograd[1] = {transform_patches<V, 4>, gather_patches<V, 4, Vectors * V::bytes / 4>};
  return kernel;
}
