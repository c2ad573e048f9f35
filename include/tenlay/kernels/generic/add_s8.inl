// Adds rows, a register of bytes at a time. Included once in each tier's namespace and target region.
//
// The tier first defines `vector`, `fixed_point_scaler` and `byte_packer`.

TENLAY_ALWAYS_INLINE vector::ints as_ints(int32_lanes values) noexcept {
  return __builtin_bit_cast(vector::ints, values);
}

/// Each value is scaled twice, which puts the lanes that a scaler exchanges back in order.
template <bool Magnifies>
class fixed_point_adder {
 public:
  TENLAY_ALWAYS_INLINE explicit fixed_point_adder(const add_factors& given) noexcept
      : zero_points_{in_each_lane(given.zero_points[0]), in_each_lane(given.zero_points[1])},
        scalers_{scaler(given, 0), scaler(given, 1), scaler(given, 2)} {}

  TENLAY_ALWAYS_INLINE vector::ints operator()(int32_lanes a, int32_lanes b) const noexcept {
    const int32_lanes sums = term(a, 0) + term(b, 1);
    return scalers_[2](as_ints(Magnifies ? clamped_lanes(sums, -add_saturating_sum, add_saturating_sum) : sums));
  }

 private:
  static TENLAY_ALWAYS_INLINE fixed_point_scaler scaler(const add_factors& given, int which) noexcept {
    return {as_ints(in_each_lane(given.factors[which].multiplier)), as_ints(in_each_lane(given.factors[which].shift)),
            given.rule};
  }
  TENLAY_ALWAYS_INLINE int32_lanes term(int32_lanes values, int which) const noexcept {
    return as_signed(scalers_[which](as_ints((values - zero_points_[which]) * (1 << add_headroom))));
  }

  int32_lanes zero_points_[2];
  fixed_point_scaler scalers_[3];
};

/// The zero points are folded into the rounding term.
class weighted_adder {
 public:
  TENLAY_ALWAYS_INLINE explicit weighted_adder(const add_factors& given) noexcept
      : first_(in_each_lane(given.factors[0].multiplier)),
        second_(in_each_lane(given.factors[1].multiplier)),
        term_(in_each_lane(1 << (-given.factors[2].shift - 1)) - first_ * given.zero_points[0] -
              second_ * given.zero_points[1]),
        right_shift_(in_each_lane(-given.factors[2].shift)) {}

  TENLAY_ALWAYS_INLINE vector::ints operator()(int32_lanes a, int32_lanes b) const noexcept {
    return as_ints((term_ + a * first_ + b * second_) >> right_shift_);
  }

 private:
  int32_lanes first_, second_, term_, right_shift_;
};

template <class Adder>
TENLAY_LEAF void add_with(const add_factors& factors, const add_block& given) noexcept {
  const add_block block = given;  // Stores of bytes could alias the original.
  const Adder sum(factors);
  const byte_packer pack(factors.zero_points[2], factors.low, factors.high);
  const auto add_register = [&](const std::int8_t* a, const std::int8_t* b, std::int8_t* out) {
    const auto quarter = [&](index_t i) {
      const index_t at = i * vector::bytes / 4;
      return sum(as_signed(vector::load_widened(a + at)), as_signed(vector::load_widened(b + at)));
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
  if (factors.factors[2].shift > 0) return add_with<fixed_point_adder<true>>(factors, block);
  add_with<fixed_point_adder<false>>(factors, block);
}
