// What the tiers' int32 lanes have alike. Included once in each one's namespace and target region, after its own:
//
// - `widened`, which loads an int8 into each lane, and `store_narrowed`, for lanes that int8 holds;
// - `looked_up`, which loads a word from a table for each lane;
// - `load_words` and `store_words`.

inline constexpr index_t lane_count = register_bytes / 4;

/// How many of a run's values fill registers. Kernels leave the rest to the scalar tier, which takes any stride.
constexpr index_t in_registers(index_t count, bool adjacent = true) noexcept {
  return lane_count == 1 ? count : adjacent ? count - count % lane_count : 0;
}

template <class Register>
TENLAY_ALWAYS_INLINE fp32_lanes as_floats(Register values) noexcept {
  return __builtin_bit_cast(fp32_lanes, values);
}

/// As `settled`: no compiler's flag can fuse or regroup arithmetic across it.
TENLAY_ALWAYS_INLINE fp32_lanes settled_lanes(fp32_lanes values) noexcept {
  const volatile fp32_lanes stored = values;
  return stored;
}

/// The magnitudes, cut to 1024, which a NaN's also is. Positive floats are ordered as their bits are.
TENLAY_ALWAYS_INLINE fp32_lanes bounded_magnitudes(fp32_lanes values) noexcept {
  return as_floats(smaller_lanes(as_signed(values) & INT32_MAX, in_each_lane(bit_cast<std::int32_t>(1024.0F))));
}

TENLAY_ALWAYS_INLINE int32_lanes with_signs_of(int32_lanes magnitudes, int32_lanes signs) noexcept {
  return (magnitudes ^ signs >> 31) - (signs >> 31);
}

/// Carries are counted, so that lanes of 32 bits add up to a total of 55 bits.
class lane_total {
 public:
  TENLAY_ALWAYS_INLINE void add(uint32_lanes terms) noexcept {
    lower_ += terms & 0xFFFFFFU;
    upper_ += (terms >> 24U) + (lower_ >> 24U);
    lower_ &= 0xFFFFFFU;
  }

  TENLAY_ALWAYS_INLINE std::uint64_t value() const noexcept {
    std::uint32_t parts[2] = {};
    TENLAY_UNROLL
    for (int lane = 0; lane < lane_count; ++lane) parts[0] += lower_[lane], parts[1] += upper_[lane];
    return (std::uint64_t{parts[1]} << 24U) + parts[0];
  }

 private:
  uint32_lanes lower_{}, upper_{};
};
