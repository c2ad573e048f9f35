// Exponentials and logarithms in float lanes, and what is made of them.

TENLAY_ALWAYS_INLINE fp32_lanes magnitudes(fp32_lanes x) noexcept { return as_floats(as_signed(x) & INT32_MAX); }
TENLAY_ALWAYS_INLINE fp32_lanes negated(fp32_lanes x) noexcept { return as_floats(as_signed(x) ^ INT32_MIN); }
TENLAY_ALWAYS_INLINE fp32_lanes by_sign(fp32_lanes x, fp32_lanes if_negative, fp32_lanes otherwise) noexcept {
  return as_floats(as_signed(x) < 0 ? as_signed(if_negative) : as_signed(otherwise));
}

/// @param terms From the highest power down.
template <int Count>
TENLAY_ALWAYS_INLINE fp32_lanes polynomial(fp32_lanes x, const float (&terms)[Count]) noexcept {
  fp32_lanes sum = splat(terms[0]);
  TENLAY_UNROLL
  for (int i = 1; i < Count; ++i) sum = fused(sum, x, splat(terms[i]));
  return sum;
}

TENLAY_ALWAYS_INLINE fp32_lanes two_to_the(int32_lanes exponents) noexcept {
  return as_floats((as_unsigned(exponents) + 127U) << 23U);
}

/// e^x = 2^exponent * (1 + excess).
struct split_exponential {
  int32_lanes exponent;
  fp32_lanes excess;
};

/// ln 2 in two parts, of which the first is so short that its multiples are exact.
inline constexpr float ln2_head = 0x1.62Ep-1F, ln2_tail = 0x1.0BFBE8p-15F;

/// @pre x is from -170 to 170, or a NaN.
TENLAY_ALWAYS_INLINE split_exponential exponential_parts(fp32_lanes x) noexcept {
  constexpr float taylor[] = {1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F};
  const int32_lanes raised_exponent = __builtin_convertvector(fused(x, splat(1.44269504F), splat(256.5F)), int32_lanes);
  const int32_lanes exponent = (raised_exponent & 511) - 256;
  const fp32_lanes steps = __builtin_convertvector(exponent, fp32_lanes);
  const fp32_lanes rest = pinned(fused(steps, splat(-ln2_tail), pinned(fused(steps, splat(-ln2_head), x))));
  return {exponent, pinned(fused(polynomial(rest, taylor), rest * rest, rest))};
}

/// The power of two comes in halves, so that results overflow and underflow as they should.
TENLAY_ALWAYS_INLINE fp32_lanes exponentials(fp32_lanes x) noexcept {
  const split_exponential parts = exponential_parts(at_most(at_least(x, splat(-104)), splat(89)));
  const fp32_lanes half = two_to_the(parts.exponent >> 1);
  return pinned(fused(parts.excess, half, half)) * two_to_the(parts.exponent - (parts.exponent >> 1));
}

/// e^x for an x that is not positive. It is 0 where it would be subnormal, which CPUs are slow to make.
TENLAY_ALWAYS_INLINE fp32_lanes decays(fp32_lanes x) noexcept {
  const split_exponential parts = exponential_parts(at_least(x, splat(-88)));
  const fp32_lanes power = two_to_the(parts.exponent);
  return pinned(fused(parts.excess, power, power));
}

/// e^x - 1 for an x that is not positive.
TENLAY_ALWAYS_INLINE fp32_lanes decays_less_one(fp32_lanes x) noexcept {
  const split_exponential parts = exponential_parts(at_least(x, splat(-20)));
  const fp32_lanes power = two_to_the(parts.exponent);
  return pinned(fused(parts.excess, power, pinned(power - 1)));
}

TENLAY_ALWAYS_INLINE fp32_lanes logistics(fp32_lanes x) noexcept {
  const fp32_lanes decay = decays(negated(magnitudes(x)));
  return divided(by_sign(x, decay, splat(1)), decay + 1);
}

TENLAY_ALWAYS_INLINE fp32_lanes hyperbolic_tangents(fp32_lanes x) noexcept {
  const fp32_lanes fall = decays_less_one(magnitudes(x) * -2);
  return as_floats(as_signed(magnitudes(divided(fall, fall + 2))) | (as_signed(x) & INT32_MIN));
}

/// The normal distribution's share below x. Its tail is e^(-x^2 / 2) times a polynomial in 1 / (1 + 0.3 |x|), which
/// was fitted by least squares to a relative error of 3.2e-7 up to |x| = 14.
TENLAY_ALWAYS_INLINE fp32_lanes normal_shares(fp32_lanes x) noexcept {
  constexpr float fit[] = {0.0355878584F, -0.156924054F, 0.206018031F, -0.0535102524F,
                           0.128541872F,  0.099897854F,  0.120759822F, 0.119628713F};
  const fp32_lanes distance = at_most(magnitudes(x), splat(14));
  const fp32_lanes t = divided(splat(1), fused(distance, splat(0.3F), splat(1)));
  const fp32_lanes tail = pinned(polynomial(t, fit) * t * decays(distance * distance * -0.5F));
  return by_sign(x, tail, 1 - tail);
}

/// x = 2^exponent * m with m near 1, and ln m = 2 atanh((m - 1) / (m + 1)).
TENLAY_ALWAYS_INLINE fp32_lanes logarithms(fp32_lanes x) noexcept {
  constexpr float series[] = {2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3, 2};
  constexpr std::int32_t root_of_half = 0x3F3504F3;
  const int32_lanes given = as_signed(pinned(x));
  const int32_lanes size = given & INT32_MAX;
  const int32_lanes is_subnormal = size < 1 << 23;
  const int32_lanes bits = is_subnormal ? as_signed(__builtin_convertvector(size, fp32_lanes)) : size;
  const int32_lanes shift = (bits - root_of_half) >> 23;
  const fp32_lanes m = as_floats(bits - shift * (1 << 23));
  const fp32_lanes s = divided(m - 1, m + 1);
  const fp32_lanes exponent = __builtin_convertvector(shift - (is_subnormal & 149), fp32_lanes);
  const fp32_lanes small_part = pinned(fused(exponent, splat(ln2_tail), s * polynomial(s * s, series)));
  const int32_lanes usual = as_signed(fused(exponent, splat(ln2_head), small_part));
  const int32_lanes of_positive = size >= infinity_bits ? given : usual;
  return as_floats(size == 0 ? in_each_lane(INT32_MIN | infinity_bits) : of_positive | given >> 31);
}
