// The arithmetic of each operator, written once. Included in each tier's namespace and target region, after:
//
// - `map_lanes`, some int32 with C++'s operators, and `clamped_lanes` for it;
// - `lane_scaler<Rule>`, made from a factor and the rule, which scales narrow values. Its `shuffled` may be faster, and
//   leaves lanes out of order until it is applied a second time;
// - `map_pairs<Operation>`, which makes an Operation from the factors, gives it the inputs as they are stored, and
//   offsets, clamps and stores what it returns;
// - `map_step`, the values that it takes at once, and `upper_word`, the upper half of a product of unsigned lanes;
// - `byte_lanes`, some bytes with the operator ^, and for them `load_bytes`, `store_bytes`, `in_each_byte`,
//   `larger_bytes`, `smaller_bytes` and a `table_reader`;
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

/// Runs Operation<the scaler of the rule>. @pre that is a fixed-point one.
template <template <class> class Operation>
void map_in_fixed_point(const map_factors& factors, const map_block& block) noexcept {
  if (factors.rule == rounding::single_rounding)
    return map_pairs<Operation<lane_scaler<rounding::single_rounding>>>(factors, block);
  map_pairs<Operation<lane_scaler<rounding::double_rounding>>>(factors, block);
}

template <class Scaler, bool Subtracts, bool Magnifies>
class fixed_point_adder {
 public:
  TENLAY_ALWAYS_INLINE explicit fixed_point_adder(const map_factors& given) noexcept
      : a_(given),
        b_(given),
        scalers_{{given.factors[0], given.rule}, {given.factors[1], given.rule}, {given.factors[2], given.rule}} {}

  TENLAY_ALWAYS_INLINE map_lanes operator()(map_lanes a, map_lanes b) const noexcept {
    constexpr std::int32_t unit = std::int32_t{1} << add_headroom;
    const map_lanes first = scalers_[0].shuffled(a_(a) * unit);
    const map_lanes second = scalers_[1].shuffled(b_(b) * unit);
    const map_lanes sums = Subtracts ? first - second : first + second;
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

template <bool Subtracts, bool Magnifies>
struct adder_form {
  template <class Scaler>
  using type = fixed_point_adder<Scaler, Subtracts, Magnifies>;
};

template <bool Subtracts>
void add(const map_factors& factors, const map_block& block) noexcept {
  if (!Subtracts && add_usual(factors, block)) return;
  if (factors.rule == rounding::fp32) return map_pairs<weighted_adder>(factors, block);
  if (factors.factors[2].shift > 0)
    return map_in_fixed_point<adder_form<Subtracts, true>::template type>(factors, block);
  map_in_fixed_point<adder_form<Subtracts, false>::template type>(factors, block);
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
  map_in_fixed_point<multiplier>(factors, block);
}

/// Both inputs less their zero points, and the scalers of the first two factors.
template <class Scaler>
struct two_scalers {
  TENLAY_ALWAYS_INLINE explicit two_scalers(const map_factors& given) noexcept
      : a_less_zero(given),
        b_less_zero(given),
        first(given.factors[0], given.rule),
        second(given.factors[1], given.rule) {}

  centered<0> a_less_zero;
  centered<1> b_less_zero;
  Scaler first, second;
};

/// A square is not narrow, but it has no sign. So it is scaled as `word_scaler` would, in unsigned lanes.
template <class Scaler>
class difference_squarer {
 public:
  TENLAY_ALWAYS_INLINE explicit difference_squarer(const map_factors& given) noexcept
      : in_(given),
        doubled_multiplier_(map_lanes{} +
                            static_cast<std::int32_t>(2 * static_cast<std::uint32_t>(given.factors[2].multiplier))),
        most_(given.factors[2].shift > 0 ? add_saturating_sum : INT32_MAX),
        left_(larger<std::int32_t>(given.factors[2].shift, 0) + 1),
        right_(clamped<std::int32_t>(-given.factors[2].shift, 0, 31)),
        nudge_(given.rule == rounding::double_rounding && right_ > 0 ? 1 : 0) {}

  TENLAY_ALWAYS_INLINE map_lanes operator()(map_lanes a, map_lanes b) const noexcept {
    constexpr std::int32_t unit = std::int32_t{1} << square_headroom;
    const map_lanes difference = in_.first(in_.a_less_zero(a) * unit) - in_.second(in_.b_less_zero(b) * unit);
    const map_lanes halves = upper_word(clamped_lanes(difference * difference, 0, most_) << left_, doubled_multiplier_);
    return (((halves + nudge_) >> right_) + 1) >> 1;
  }

 private:
  two_scalers<Scaler> in_;
  map_lanes doubled_multiplier_;
  std::int32_t most_, left_, right_, nudge_;
};

template <class Scaler>
struct rectifier : two_scalers<Scaler> {
  TENLAY_ALWAYS_INLINE explicit rectifier(const map_factors& given) noexcept : two_scalers<Scaler>(given) {}

  TENLAY_ALWAYS_INLINE map_lanes operator()(map_lanes a, map_lanes b) const noexcept {
    const map_lanes x = this->a_less_zero(a);
    const map_lanes negative = x >> 31;
    return (this->first(x) & ~negative) | (this->second(x * this->b_less_zero(b)) & negative);
  }
};

template <bool Largest>
struct chooser_form {
  template <class Scaler>
  struct type : two_scalers<Scaler> {
    TENLAY_ALWAYS_INLINE explicit type(const map_factors& given) noexcept : two_scalers<Scaler>(given) {}

    TENLAY_ALWAYS_INLINE map_lanes operator()(map_lanes a, map_lanes b) const noexcept {
      const map_lanes x = this->first(this->a_less_zero(a));
      const map_lanes lead = x - this->second(this->b_less_zero(b));
      return x - (lead & (Largest ? lead >> 31 : ~lead >> 31));
    }
  };
};

/// Stores operation(a, b) of `byte_lanes`.
template <class Operation>
TENLAY_ALWAYS_INLINE void map_bytes(const map_block& block, const Operation& operation) noexcept {
  map_rows<sizeof(byte_lanes)>(block, [&](const std::int8_t* a, const std::int8_t* b, std::int8_t* out) {
    store_bytes(out, operation(load_bytes(a), load_bytes(b)));
  });
}

template <bool Largest>
TENLAY_LEAF void extremum(const map_factors& factors, const map_block& block) noexcept {
  for (int i = 0; i < 2; ++i) {
    const bool is_unit =
        factors.factors[i].multiplier == unit_factors.multiplier && factors.factors[i].shift == unit_factors.shift;
    if (!is_unit || factors.zero_points[i] != factors.zero_points[2])
      return map_in_fixed_point<chooser_form<Largest>::template type>(factors, block);
  }
  const byte_lanes low = in_each_byte(factors.low);
  const byte_lanes high = in_each_byte(factors.high);
  map_bytes(block, [&](byte_lanes a, byte_lanes b) {
    return smaller_bytes(larger_bytes(Largest ? larger_bytes(a, b) : smaller_bytes(a, b), low), high);
  });
}

/// The zero points of the input and the output are bits to flip: the top one, on a side that is unsigned.
TENLAY_LEAF inline void clamp_bytes(const map_factors& factors, const map_block& block) noexcept {
  const byte_lanes flips[2] = {in_each_byte(factors.zero_points[0]), in_each_byte(factors.zero_points[2])};
  const byte_lanes low = in_each_byte(factors.low);
  const byte_lanes high = in_each_byte(factors.high);
  map_bytes(block, [&](byte_lanes a, byte_lanes /*again*/) {
    const auto flipped = static_cast<byte_lanes>(a ^ flips[0]);
    return static_cast<byte_lanes>(smaller_bytes(larger_bytes(flipped, low), high) ^ flips[1]);
  });
}

TENLAY_LEAF inline void look_up(const map_factors& factors, const map_block& block) noexcept {
  const table_reader entry_for(factors.table);
  map_bytes(block, [&](byte_lanes a, byte_lanes /*again*/) { return entry_for(a); });
}

#define TENLAY_MAP_ROW(kind, step, ...) \
  { kind "_" TENLAY_TEXT(TENLAY_TIER), isa::TENLAY_TIER, kind, step, __VA_ARGS__ }

inline constexpr map_kernel map_operators[] = {
    TENLAY_MAP_ROW("add_s8", map_step, add<false>),
    TENLAY_MAP_ROW("sub_s8", map_step, add<true>),
    TENLAY_MAP_ROW("mul_s8", map_step, mul),
    TENLAY_MAP_ROW("squared_difference_s8", map_step, map_in_fixed_point<difference_squarer>),
    TENLAY_MAP_ROW("prelu_s8", map_step, map_in_fixed_point<rectifier>),
    TENLAY_MAP_ROW("maximum_s8", sizeof(byte_lanes), extremum<true>),
    TENLAY_MAP_ROW("minimum_s8", sizeof(byte_lanes), extremum<false>),
    TENLAY_MAP_ROW("clamp_s8", sizeof(byte_lanes), clamp_bytes),
    TENLAY_MAP_ROW("lookup_s8", sizeof(byte_lanes), look_up),
};

#undef TENLAY_MAP_ROW
#undef TENLAY_TIER
