// Adds rows, a register of bytes at a time. Included once in each tier's namespace and target region.
//
// The tier first defines `vector`, `byte_packer`, and for registers of widened values `fixed_point_adder` and
// `weighted_adder`.

template <class Adder>
TENLAY_LEAF void add_with(const add_factors& factors, const add_block& given) noexcept {
  const add_block block = given;  // Stores of bytes could alias the original.
  const Adder sum(factors);
  const byte_packer pack(factors.zero_points[2], factors.low, factors.high);
  const auto add_register = [&](const std::int8_t* a, const std::int8_t* b, std::int8_t* out) {
    const auto quarter = [&](index_t i) {
      const index_t at = i * vector::bytes / 4;
      return sum(vector::load_widened(a + at), vector::load_widened(b + at));
    };
    vector::store(out, pack.bytes(pack.words(quarter(0), quarter(1)), pack.words(quarter(2), quarter(3))));
  };

  // An overlapping tail would be added twice when the output is an input.
  const index_t rest = block.columns % vector::bytes;
  const index_t whole = block.columns - rest;
  std::int8_t tails[3][vector::bytes] = {};
  for (index_t y = 0; y < block.rows; ++y) {
    const std::int8_t* const a = block.inputs[0] + y * block.input_strides[0];
    const std::int8_t* const b = block.inputs[1] + y * block.input_strides[1];
    std::int8_t* const out = block.out + y * block.out_stride;
    for (index_t x = 0; x < whole; x += vector::bytes) add_register(a + x, b + x, out + x);
    if (rest == 0) continue;
    copy_few_bytes<vector::bytes / 2>(tails[0], a + whole, rest);
    copy_few_bytes<vector::bytes / 2>(tails[1], b + whole, rest);
    add_register(tails[0], tails[1], tails[2]);
    copy_few_bytes<vector::bytes / 2>(out + whole, tails[2], rest);
  }
}

inline void add(const add_factors& factors, const add_block& block) noexcept {
  if (factors.rule == rounding::fp32) return add_with<weighted_adder>(factors, block);
  add_with<fixed_point_adder>(factors, block);
}
