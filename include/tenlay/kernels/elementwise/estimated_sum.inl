// A sum under a fixed-point rule, in a third of the steps. Included once in each tier's namespace and target region,
// after operators.inl.
//
// A weighted sum of the two inputs comes within `margin` of what the rule rounds last. So it rounds to the same result,
// unless it is that near a tie, as one value in thousands is. The rule's own steps do the registers that have one.

class sum_estimator {
 public:
  /// Whether the weights and the sums fit.
  static bool takes(const map_factors& given) noexcept {
    return given.rule != rounding::fp32 && given.factors[2].shift <= most_output_shift &&
           larger(given.factors[0].shift, given.factors[1].shift) <= 0;
  }

  TENLAY_ALWAYS_INLINE explicit sum_estimator(const map_factors& given) noexcept
      : bits_(fewest_bits + smaller<std::int32_t>(most_output_shift - given.factors[2].shift, 8)),
        first_(in_each_lane(weight(given, 0))),
        second_(in_each_lane(weight(given, 1))),
        term_((std::int32_t{1} << (bits_ - 1)) + margin - first_ * given.zero_points[0] -
              second_ * given.zero_points[1]),
        right_shift_(in_each_lane(bits_)),
        fraction_(in_each_lane((std::int32_t{1} << bits_) - 1)),
        pack_(given.zero_points[2], given.low, given.high) {}

  /// `map_step` values. @return False, with nothing written, if one is near a tie.
  TENLAY_ALWAYS_INLINE bool add(const std::int8_t* a, const std::int8_t* b, std::int8_t* out) const noexcept {
    vector::ints results[4];
    int32_lanes nearest = fraction_;
    TENLAY_UNROLL
    for (index_t i = 0; i < 4; ++i) {
      const int32_lanes sums = term_ + as_signed(vector::load_widened(a + i * vector::bytes / 4)) * first_ +
                               as_signed(vector::load_widened(b + i * vector::bytes / 4)) * second_;
      nearest = i == 0 ? sums & fraction_ : smaller_lanes(nearest, sums & fraction_);
      results[i] = as_ints(sums >> right_shift_);
    }
    if (vector::any_negative(as_ints(nearest - 2 * margin))) return false;
    vector::store(out, pack_.bytes(pack_.words(results[0], results[1]), pack_.words(results[2], results[3])));
    return true;
  }

 private:
  // A weight is below 2^(add_headroom + the output's shift), and so with the bits after the point below 2^22.
  static constexpr std::int32_t fewest_bits = 17;
  static constexpr std::int32_t most_output_shift = 22 - add_headroom - fewest_bits;
  /// Each weight is off by half, times an input of up to 255. The rule's three earlier roundings are each off by less
  /// than the output's factor, which is below 2^(22 - add_headroom) here.
  static constexpr std::int32_t margin = 255 + 3 * 4 + 1;

  std::int32_t weight(const map_factors& given, int which) const noexcept {
    const std::int64_t product = std::int64_t{given.factors[which].multiplier} * given.factors[2].multiplier;
    const std::int32_t right = 62 - given.factors[which].shift - given.factors[2].shift - add_headroom - bits_;
    return static_cast<std::int32_t>(((product >> smaller<std::int32_t>(right - 1, 63)) + 1) >> 1);
  }

  std::int32_t bits_;
  int32_lanes first_, second_, term_, right_shift_, fraction_;
  byte_packer pack_;
};

inline bool add_usual(const map_factors& factors, const map_block& block) noexcept {
  if (!sum_estimator::takes(factors) || (block.rows > 1 && block.columns % map_step != 0)) return false;
  const sum_estimator estimator(factors);
  const index_t columns = block.columns;
  for (index_t y = 0; y < block.rows; ++y) {
    const std::int8_t* const a = block.inputs[0] + y * block.input_strides[0];
    const std::int8_t* const b = block.inputs[1] + y * block.input_strides[1];
    std::int8_t* const out = block.out + y * block.out_stride;
    const auto by_the_rule = [&](index_t x, index_t count) {
      map_in_fixed_point<adder_form<false, false>::type>(factors, {{a + x, b + x}, {}, 1, count, out + x, 0});
    };
    // Scales in a simple ratio make ties common, and then the rest of the row goes by the rule.
    for (index_t x = 0, missed = 0; x < columns; x += map_step, missed += 4 * map_step) {
      while (x + map_step <= columns && estimator.add(a + x, b + x, out + x)) x += map_step;
      if (x + map_step > columns || missed > x + 4 * map_step) {
        if (x < columns) by_the_rule(x, columns - x);
        break;
      }
      by_the_rule(x, map_step);
    }
  }
  return true;
}
