// Adds rows four values at a time, on a small core. Included once in each tier's namespace.

/// @param add_four add_four(a, b, out) reads before it writes. The rest of each row goes to the scalar kernel.
template <class AddFour>
TENLAY_LEAF void add_quads(const add_factors& factors, add_block block, const AddFour& add_four) noexcept {
  const index_t whole = block.columns / 4 * 4;
  for (index_t y = 0; y < block.rows; ++y) {
    const std::int8_t* const a = block.inputs[0] + y * block.input_strides[0];
    const std::int8_t* const b = block.inputs[1] + y * block.input_strides[1];
    std::int8_t* const out = block.out + y * block.out_stride;
    for (index_t x = 0; x != whole; x += 4) add_four(a + x, b + x, out + x);
    if (whole < block.columns)
      scalar::add(factors, {{a + whole, b + whole}, {}, 1, block.columns - whole, out + whole, 0});
  }
}
