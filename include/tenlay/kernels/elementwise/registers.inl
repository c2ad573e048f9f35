// The map driver for tiers with registers of 128 bits or more. Included once in each one's namespace and target region,
// after its `vector`, its scalers and its `byte_packer`.

#include "tenlay/kernels/elementwise/rows.inl"
#include "tenlay/kernels/elementwise/vectors.inl"

inline constexpr index_t map_step = vector::bytes;

inline bool add_usual(const map_factors& factors, const map_block& block) noexcept;

TENLAY_ALWAYS_INLINE byte_lanes load_bytes(const std::int8_t* from) noexcept {
  return __builtin_bit_cast(byte_lanes, vector::load(from));
}
TENLAY_ALWAYS_INLINE void store_bytes(std::int8_t* to, byte_lanes values) noexcept {
  vector::store(to, __builtin_bit_cast(vector::ints, values));
}

TENLAY_ALWAYS_INLINE vector::ints as_ints(int32_lanes values) noexcept {
  return __builtin_bit_cast(vector::ints, values);
}

template <class Scaler>
class fixed_point_lanes {
 public:
  TENLAY_ALWAYS_INLINE fixed_point_lanes(fixed_point_factor factor, rounding rule) noexcept
      : scale_(as_ints(in_each_lane(factor.multiplier)), as_ints(in_each_lane(factor.shift)), rule) {}

  TENLAY_ALWAYS_INLINE map_lanes shuffled(map_lanes values) const noexcept {
    return as_signed(scale_(as_ints(values)));
  }
  TENLAY_ALWAYS_INLINE map_lanes operator()(map_lanes values) const noexcept {
    if constexpr (Scaler::exchanges_lanes) values = as_signed(Scaler::exchanged(as_ints(values)));
    return shuffled(values);
  }

 private:
  Scaler scale_;
};

class fp32_lane_scaler {
 public:
  TENLAY_ALWAYS_INLINE fp32_lane_scaler(fixed_point_factor factor, rounding /*rule*/) noexcept
      : scale_(__builtin_bit_cast(vector::floats, in_each_lane(factor.multiplier))) {}

  TENLAY_ALWAYS_INLINE map_lanes operator()(map_lanes values) const noexcept {
    return as_signed(scale_(as_ints(values)));
  }

 private:
  fp32_scaler scale_;
};

template <rounding Rule>
using lane_scaler = std::conditional_t<Rule == rounding::fp32, fp32_lane_scaler, fixed_point_lanes<fixed_point_scaler>>;

template <class Operation>
TENLAY_LEAF void map_pairs(const map_factors& factors, const map_block& block) noexcept {
  const Operation operation(factors);
  const byte_packer pack(factors.zero_points[2], factors.low, factors.high);
  map_rows<map_step>(block, [&](const std::int8_t* a, const std::int8_t* b, std::int8_t* out) {
    const auto quarter = [&](index_t i) {
      const index_t at = i * vector::bytes / 4;
      return as_ints(operation(as_signed(vector::load_widened(a + at)), as_signed(vector::load_widened(b + at))));
    };
    vector::store(out, pack.bytes(pack.words(quarter(0), quarter(1)), pack.words(quarter(2), quarter(3))));
  });
}
