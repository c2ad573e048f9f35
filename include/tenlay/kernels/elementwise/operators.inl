// The arithmetic of each operator, written once. Included in each tier's namespace and target region, after:
//
// - `map_lanes`, some int32 with C++'s operators, and `clamped_lanes` for it;
// - `lane_scaler<Rule>`, made from a factor and the rule, which scales narrow values. Its `shuffled` may be faster, and
//   leaves lanes out of order until it is applied a second time;
// - `map_pairs<Operation>`, which makes an Operation from the factors, gives it the inputs as they are stored, and
//   offsets, clamps and stores what it returns;
// - TENLAY_TIER, the tier's name.

/// An input less its zero point.
template <int Which>
class centered {
 public:
  TENLAY_ALWAYS_INLINE explicit centered(const map_factors& given) noexcept
      : zero_point_(map_lanes{} + given.zero_points[Which]) {}
  TENLAY_ALWAYS_INLINE map_lanes operator()(map_lanes stored) const noexcept { return stored - zero_point_; }

 private:
  map_lanes zero_point_;
};

template <class Scaler, bool Magnifies>
class fixed_point_adder {
 public:
  TENLAY_ALWAYS_INLINE explicit fixed_point_adder(const map_factors& given) noexcept
      : a_(given),
        b_(given),
        scalers_{{given.factors[0], given.rule}, {given.factors[1], given.rule}, {given.factors[2], given.rule}} {}

  TENLAY_ALWAYS_INLINE map_lanes operator()(map_lanes a, map_lanes b) const noexcept {
    constexpr std::int32_t unit = std::int32_t{1} << add_headroom;
    const map_lanes sums = scalers_[0].shuffled(a_(a) * unit) + scalers_[1].shuffled(b_(b) * unit);
    return scalers_[2].shuffled(Magnifies ? clamped_lanes(sums, -add_saturating_sum, add_saturating_sum) : sums);
  }

 private:
  centered<0> a_;
  centered<1> b_;
  Scaler scalers_[3];
};

/// The zero points are folded into the rounding term.
class weighted_adder {
 public:
  TENLAY_ALWAYS_INLINE explicit weighted_adder(const map_factors& given) noexcept
      : first_(map_lanes{} + given.factors[0].multiplier),
        second_(map_lanes{} + given.factors[1].multiplier),
        term_((std::int32_t{1} << (-given.factors[2].shift - 1)) - first_ * given.zero_points[0] -
              second_ * given.zero_points[1]),
        right_shift_(map_lanes{} - given.factors[2].shift) {}

  TENLAY_ALWAYS_INLINE map_lanes operator()(map_lanes a, map_lanes b) const noexcept {
    return (term_ + a * first_ + b * second_) >> right_shift_;
  }

 private:
  map_lanes first_, second_, term_, right_shift_;
};

template <rounding Rule>
void add_in_fixed_point(const map_factors& factors, const map_block& block) noexcept {
  if (factors.factors[2].shift > 0) return map_pairs<fixed_point_adder<lane_scaler<Rule>, true>>(factors, block);
  map_pairs<fixed_point_adder<lane_scaler<Rule>, false>>(factors, block);
}

inline void add(const map_factors& factors, const map_block& block) noexcept {
  if (factors.rule == rounding::fp32) return map_pairs<weighted_adder>(factors, block);
  if (factors.rule == rounding::single_rounding) return add_in_fixed_point<rounding::single_rounding>(factors, block);
  add_in_fixed_point<rounding::double_rounding>(factors, block);
}

template <class Scaler>
class multiplier {
 public:
  TENLAY_ALWAYS_INLINE explicit multiplier(const map_factors& given) noexcept
      : a_(given), b_(given), scale_(given.factors[2], given.rule) {}

  TENLAY_ALWAYS_INLINE map_lanes operator()(map_lanes a, map_lanes b) const noexcept { return scale_(a_(a) * b_(b)); }

 private:
  centered<0> a_;
  centered<1> b_;
  Scaler scale_;
};

inline void mul(const map_factors& factors, const map_block& block) noexcept {
  if (factors.rule == rounding::fp32) return map_pairs<multiplier<lane_scaler<rounding::fp32>>>(factors, block);
  if (factors.rule == rounding::single_rounding)
    return map_pairs<multiplier<lane_scaler<rounding::single_rounding>>>(factors, block);
  map_pairs<multiplier<lane_scaler<rounding::double_rounding>>>(factors, block);
}

inline constexpr map_kernel map_operators[] = {
    {"add_s8_" TENLAY_TEXT(TENLAY_TIER), isa::TENLAY_TIER, "add_s8", add},
    {"mul_s8_" TENLAY_TEXT(TENLAY_TIER), isa::TENLAY_TIER, "mul_s8", mul},
};

#undef TENLAY_TIER
