// Included once in each tier's namespace and target region.

/// Calls step(a, b, out), which reads `Step` values of each input and then writes as many, to cover the block.
template <index_t Step, class Body>
TENLAY_ALWAYS_INLINE void map_rows(const map_block& given, const Body& step) noexcept {
  const map_block block = given;  // Stores of bytes could alias the original.
  // An overlapping tail would be mapped twice when the output is an input.
  const index_t rest = block.columns % Step;
  const index_t whole = block.columns - rest;
  [[maybe_unused]] std::int8_t tails[3][static_cast<std::size_t>(Step)] = {};
  for (index_t y = 0; y < block.rows; ++y) {
    const std::int8_t* const a = block.inputs[0] + y * block.input_strides[0];
    const std::int8_t* const b = block.inputs[1] + y * block.input_strides[1];
    std::int8_t* const out = block.out + y * block.out_stride;
    for (index_t x = 0; x != whole; x += Step) step(a + x, b + x, out + x);
    if constexpr (Step > 1) {
      if (rest == 0) continue;
      copy_few_bytes<Step / 2>(tails[0], a + whole, rest);
      copy_few_bytes<Step / 2>(tails[1], b + whole, rest);
      step(tails[0], tails[1], tails[2]);
      copy_few_bytes<Step / 2>(out + whole, tails[2], rest);
    }
  }
}
