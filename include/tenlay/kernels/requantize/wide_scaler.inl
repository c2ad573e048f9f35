// Scales any sum under any rule. Included once in each tier's namespace and target region, after lanes.inl and
// two functions of unsigned lanes: `to_floats`, and `upper_product`, the upper 32 bits of a product.

/// A sum has 33 bits: those in its lane, and a sign that its bias gives away. A result is exact if it is within 255 of
/// zero, and otherwise beyond that on the right side.
class wide_scaler {
 public:
  wide_scaler() = default;
  /// @pre the factors are `normalized`.
  TENLAY_ALWAYS_INLINE wide_scaler(int32_lanes biases, int32_lanes multipliers, int32_lanes shifts,
                                   rounding rule) noexcept
      : biases_(biases),
        multipliers_(multipliers),
        terms_(shifts >> 31 & (rule == rounding::double_rounding ? 1 << 30 : 0)),
        term_flips_(as_signed(as_unsigned(terms_) << 1) |
                    -static_cast<std::int32_t>(rule == rounding::single_rounding_away)),
        upper_left_(larger_lanes(shifts + 2, int32_lanes{})),
        upper_right_(upper_left_ - (shifts + 2)),
        in_float_(rule == rounding::fp32) {}

  TENLAY_ALWAYS_INLINE int32_lanes operator()(int32_lanes sums) const noexcept {
    const int32_lanes products = as_signed(as_unsigned(sums) - as_unsigned(biases_));
    const int32_lanes negative = ((products & biases_) | ((products | biases_) & sums)) >> 31;
    return in_float_ ? by_scale(as_unsigned(sums), negative) : by_multiplier(as_unsigned(sums), negative);
  }

 private:
  /// As `scale_fixed_point`, with the product in two words.
  TENLAY_ALWAYS_INLINE int32_lanes by_multiplier(uint32_lanes sums, int32_lanes negative) const noexcept {
    const int32_lanes terms = terms_ ^ (negative & term_flips_);
    const uint32_lanes lower = sums * as_unsigned(multipliers_) + as_unsigned(terms);
    const int32_lanes carry = (terms >> 31) - as_signed(lower < as_unsigned(terms));
    const int32_lanes upper =
        as_signed(upper_product(sums, as_unsigned(multipliers_))) - (multipliers_ & negative) + carry;
    const uint32_lanes halves = as_unsigned(clamped_lanes(upper >> upper_right_, -1024, 1024))
                                    << as_unsigned(upper_left_) |
                                lower >> 1 >> as_unsigned(31 - upper_left_);
    return as_signed(halves) - (as_signed(halves) >> 1);
  }

  /// Rounding to even is symmetric, so the sign can wait. Positive floats are ordered as their bits are.
  TENLAY_ALWAYS_INLINE int32_lanes by_scale(uint32_lanes sums, int32_lanes negative) const noexcept {
    const fp32_lanes magnitudes = to_floats((sums ^ as_unsigned(negative)) - as_unsigned(negative));
    const int32_lanes bounded = smaller_lanes(as_signed(magnitudes * __builtin_bit_cast(fp32_lanes, multipliers_)),
                                              in_each_lane(bit_cast<std::int32_t>(1024.0F)));
    const int32_lanes rounded =
        as_signed(__builtin_bit_cast(fp32_lanes, bounded) + rounding_term) - bit_cast<std::int32_t>(rounding_term);
    return (rounded ^ negative) - negative;
  }

  int32_lanes biases_, multipliers_;
  int32_lanes terms_, term_flips_;        // What a product gains, and the bits of that which flip if it is negative.
  int32_lanes upper_left_, upper_right_;  // How the product's upper word moves to leave one bit after the point.
  bool in_float_;
};
