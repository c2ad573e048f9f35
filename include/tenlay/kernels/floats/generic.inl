// What the tiers' float lanes have alike. Included once in each one's namespace and target region, after its own:
//
// - `fused`, a multiply-add, and `roots`;
// - `raised` and `lowered`, to a bound, which keep a NaN among the values;
// - `any_negative`, of int32 lanes;
// - `load_floats` for bf16 and f16, and `store_floats` for bf16;
// - `float_tile`: the shape of a tile of products, how many `registers` there are, and the steps of gemm/generic.inl.

/// A struct, since clang drops the lower alignment of an alias.
struct __attribute__((packed, aligned(4), may_alias)) loose_lanes {
  fp32_lanes values;
};

TENLAY_ALWAYS_INLINE fp32_lanes load_floats(const float* from) noexcept {
  return reinterpret_cast<const loose_lanes*>(from)->values;
}
// NOLINTNEXTLINE(readability-non-const-parameter): it is written, as lanes.
TENLAY_ALWAYS_INLINE void store_floats(float* to, fp32_lanes values) noexcept {
  reinterpret_cast<loose_lanes*>(to)->values = values;
}
TENLAY_ALWAYS_INLINE fp32_lanes splat(float value) noexcept {
  return as_floats(in_each_lane(bit_cast<std::int32_t>(value)));
}

TENLAY_NOINLINE inline void copy_few_floats(void* to, const void* from, index_t count) noexcept {
  copy_few_bytes<register_bytes / 2>(to, from, 4 * count);
}

TENLAY_ALWAYS_INLINE bool is_rare(bool condition) noexcept {
  return __builtin_expect(static_cast<long>(condition), 0) != 0;
}
TENLAY_ALWAYS_INLINE bool fills_lanes(index_t count) noexcept {
  return lane_count == 1 || !is_rare(count < lane_count);
}

/// Up to `count` values, of which there is at least one, and then `rest`.
TENLAY_ALWAYS_INLINE fp32_lanes load_first(const float* from, index_t count, fp32_lanes rest = fp32_lanes{}) noexcept {
  if (fills_lanes(count)) return load_floats(from);
  fp32_lanes loaded = rest;
  copy_few_floats(&loaded, from, count);
  return loaded;
}

TENLAY_ALWAYS_INLINE void store_first(float* to, index_t count, fp32_lanes values) noexcept {
  if (fills_lanes(count)) return store_floats(to, values);
  const fp32_lanes stored = values;
  copy_few_floats(to, &stored, count);
}

/// For a step that -ffast-math must not regroup with the next.
TENLAY_ALWAYS_INLINE fp32_lanes pinned(fp32_lanes values) noexcept {
  return TENLAY_FINITE_MATH ? settled_lanes(values) : values;
}

TENLAY_ALWAYS_INLINE fp32_lanes at_least(fp32_lanes values, fp32_lanes low) noexcept {
  return keeping_nans(values, raised(values, low));
}
TENLAY_ALWAYS_INLINE fp32_lanes at_most(fp32_lanes values, fp32_lanes high) noexcept {
  return keeping_nans(values, lowered(values, high));
}

template <int Count>
TENLAY_ALWAYS_INLINE void clamp_all(fp32_lanes (&values)[Count], const float_bounds& bounds) noexcept {
  if (bounds.has_low) {
    const fp32_lanes low = splat(bounds.range.low);
    TENLAY_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = at_least(values[i], low);
  }
  if (bounds.has_high) {
    const fp32_lanes high = splat(bounds.range.high);
    TENLAY_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = at_most(values[i], high);
  }
}

/// All ones where there is a NaN, which is itself the bits of one.
TENLAY_ALWAYS_INLINE int32_lanes nans_in(fp32_lanes values) noexcept {
  if (TENLAY_FINITE_MATH) return nan_lanes(values);
  return as_signed(values != values);  // NOLINT(misc-redundant-expression)
}

/// A NaN on either side gives one.
TENLAY_ALWAYS_INLINE fp32_lanes largest(fp32_lanes a, fp32_lanes b) noexcept {
  return as_floats(as_signed(at_least(a, b)) | nans_in(b));
}
TENLAY_ALWAYS_INLINE fp32_lanes smallest(fp32_lanes a, fp32_lanes b) noexcept {
  return as_floats(as_signed(at_most(a, b)) | nans_in(b));
}

TENLAY_ALWAYS_INLINE bool are_finite(fp32_lanes values) noexcept {
  return !any_negative(infinity_bits - 1 - (as_signed(pinned(values)) & INT32_MAX));
}

/// Correctly rounded. Under -ffast-math, compilers approximate a division of vectors.
TENLAY_ALWAYS_INLINE fp32_lanes divided(fp32_lanes dividends, fp32_lanes divisors) noexcept {
  if (!TENLAY_FINITE_MATH) return dividends / divisors;
  for (int lane = 0; lane < lane_count; ++lane) dividends[lane] = quotient(dividends[lane], divisors[lane]);
  return dividends;
}

/// Under -ffast-math, compilers refine an estimate, which spoils what is its own root: a zero, infinity or a NaN.
TENLAY_ALWAYS_INLINE fp32_lanes square_roots(fp32_lanes values) noexcept {
  if (!TENLAY_FINITE_MATH) return roots(values);
  const int32_lanes bits = as_signed(values);
  const int32_lanes is_own_root = ((bits & INT32_MAX) == 0) | (bits == infinity_bits) | nan_lanes(values);
  return as_floats(is_own_root != 0 ? bits : as_signed(pinned(roots(values))));
}

TENLAY_ALWAYS_INLINE float total_of(fp32_lanes values) noexcept {
  TENLAY_UNROLL
  for (int half = lane_count / 2; half > 0; half /= 2) {
    TENLAY_UNROLL
    for (int lane = 0; lane < half; ++lane) values[lane] += values[lane + half];
  }
  return values[0];
}

using every_lane = std::make_integer_sequence<int, lane_count>;

using pair_lanes = double __attribute__((vector_size(register_bytes < 8 ? 8 : register_bytes)));

/// The even or the odd lanes of two registers. Taken within each 128 bits and then sorted in pairs, they need no
/// general permute, which is slow on AMD's cores. @param Pair Counts up to half of the lanes.
template <int Odd, int... Pair>
TENLAY_ALWAYS_INLINE fp32_lanes every_other(fp32_lanes a, fp32_lanes b,
                                            std::integer_sequence<int, Pair...> /*pairs*/) noexcept {
  constexpr int pairs = sizeof...(Pair);
  constexpr auto source = [](int lane) { return lane / 4 * 4 + lane % 2 * 2 + Odd + lane % 4 / 2 * 2 * pairs; };
  const auto mixed =
      __builtin_bit_cast(pair_lanes, __builtin_shufflevector(a, b, source(Pair)..., source(pairs + Pair)...));
  return as_floats(__builtin_shufflevector(mixed, mixed, (2 * Pair % pairs + 2 * Pair / pairs)...));
}

template <int Odd>
TENLAY_ALWAYS_INLINE fp32_lanes every_other(fp32_lanes a, fp32_lanes b) noexcept {
  if constexpr (lane_count == 1) {
    return Odd == 1 ? b : a;
  } else {
    return every_other<Odd>(a, b, std::make_integer_sequence<int, lane_count / 2>());
  }
}

/// And back: the first or the second of those registers.
template <int Which, int... Lane>
TENLAY_ALWAYS_INLINE fp32_lanes interleaved(fp32_lanes even, fp32_lanes odd,
                                            std::integer_sequence<int, Lane...> /*all*/) noexcept {
  return __builtin_shufflevector(even, odd,
                                 ((Which * lane_count + Lane) / 2 + (Which * lane_count + Lane) % 2 * lane_count)...);
}

#include "tenlay/kernels/floats/functions.inl"

template <class Narrow>
void widen_floats(const Narrow* from, index_t count, float* to) noexcept {
  constexpr index_t stride = 8 * lane_count;
  for (; count >= stride; count -= stride, from += stride, to += stride) {
    TENLAY_UNROLL
    for (index_t i = 0; i < stride; i += lane_count) store_floats(to + i, load_floats(from + i));
  }
  index_t i = 0;
  for (; i + lane_count <= count; i += lane_count) store_floats(to + i, load_floats(from + i));
  for (; i < count; ++i) write(to + i, static_cast<float>(read<Narrow>(from + i)));
}

/// The V of gemm/generic.inl for f32, where a step is one depth.
struct float_products : float_tile {
  using floats = fp32_lanes;
  static constexpr index_t bytes = register_bytes;
  static constexpr int parts = 1;

  static TENLAY_ALWAYS_INLINE floats load_floats(const void* from) noexcept {
    return static_cast<const loose_lanes*>(from)->values;
  }
  static TENLAY_ALWAYS_INLINE floats right(const void* from, int /*part*/) noexcept { return load_floats(from); }
  static TENLAY_ALWAYS_INLINE floats splat(float value) noexcept {
    return as_floats(in_each_lane(bit_cast<std::int32_t>(value)));
  }
  static TENLAY_ALWAYS_INLINE floats clamp(floats values, floats low, floats high) noexcept {
    return at_most(at_least(values, low), high);
  }
  static TENLAY_ALWAYS_INLINE float add_lanes(floats values) noexcept { return total_of(values); }
  static TENLAY_ALWAYS_INLINE void store(void* to, floats values) noexcept {
    store_floats(static_cast<float*>(to), values);
  }
  static TENLAY_ALWAYS_INLINE void store_narrowed(bf16* to, floats values) noexcept { store_floats(to, values); }
};

inline constexpr float_casts casts{widen_floats<bf16>, narrow_row<float_products>, widen_floats<f16>};
