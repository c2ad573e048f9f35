// 512-bit registers. Like every .inl of this tier, it is compiled a second time by the tests, over emulated intrinsics.

inline constexpr index_t register_bytes = 64;

#include "tenlay/simd/lanes.inl"
#include "tenlay/simd/nans.inl"

struct vector {
  static constexpr index_t bytes = register_bytes;
  using ints = __m512i;
  using floats = __m512;

  static TENLAY_ALWAYS_INLINE ints load(const void* from) noexcept { return _mm512_loadu_si512(from); }
  static TENLAY_ALWAYS_INLINE floats load_floats(const void* from) noexcept { return _mm512_loadu_ps(from); }
  static TENLAY_ALWAYS_INLINE __m256i load_half(const void* from) noexcept {
    return _mm256_loadu_si256(static_cast<const __m256i*>(from));
  }
  static TENLAY_ALWAYS_INLINE __m128i load_lane(const void* from) noexcept {
    return _mm_loadu_si128(static_cast<const __m128i*>(from));
  }
  static TENLAY_ALWAYS_INLINE ints load_widened(const std::int8_t* from) noexcept {
    return _mm512_cvtepi8_epi32(load_lane(from));
  }
  /// Each 128-bit lane from its own address.
  static TENLAY_ALWAYS_INLINE ints load_lanes(const std::byte* from, index_t lane_stride) noexcept {
    ints lanes = _mm512_castsi128_si512(load_lane(from));
    lanes = _mm512_inserti32x4(lanes, load_lane(from + lane_stride), 1);
    lanes = _mm512_inserti32x4(lanes, load_lane(from + 2 * lane_stride), 2);
    return _mm512_inserti32x4(lanes, load_lane(from + 3 * lane_stride), 3);
  }
  static TENLAY_ALWAYS_INLINE bool any_negative(ints words) noexcept { return _mm512_movepi32_mask(words) != 0; }
  static TENLAY_ALWAYS_INLINE ints broadcast32(const void* from) noexcept { return _mm512_set1_epi32(read<int>(from)); }
  static TENLAY_ALWAYS_INLINE void store(void* to, ints value) noexcept { _mm512_storeu_si512(to, value); }
  static TENLAY_ALWAYS_INLINE void store_half(void* to, __m256i value) noexcept {
    _mm256_storeu_si256(static_cast<__m256i*>(to), value);
  }
  static TENLAY_ALWAYS_INLINE void store(void* to, floats value) noexcept { _mm512_storeu_ps(to, value); }
  /// Past the caches. @pre `to` is aligned.
  static TENLAY_ALWAYS_INLINE void stream(void* to, ints value) noexcept {
    _mm512_stream_si512(static_cast<__m512i*>(to), value);
  }
  /// The first lane of each register in turn, then the second of each, and so on.
  template <int Count>
  static TENLAY_ALWAYS_INLINE void store_lanes(std::byte* to, const ints (&values)[Count]) noexcept {
    TENLAY_UNROLL
    for (index_t i = 0; i < Count; ++i) {
      ints line = _mm512_permutexvar_epi64(lane_order<Count>(i), values[4 * i % Count]);
      TENLAY_UNROLL
      for (int other = 1; other < Count; ++other) {
        const auto takes = static_cast<__mmask8>(Count == 2 ? 0xCC : 3 << 2 * other);
        line = _mm512_mask_permutexvar_epi64(line, takes, lane_order<Count>(i), values[(4 * i + other) % Count]);
      }
      store(to + i * bytes, line);
    }
  }
  /// For register `index` of those that `store_lanes` stores, the 64-bit word that each place takes from its source.
  template <int Count>
  static TENLAY_ALWAYS_INLINE ints lane_order(index_t index) noexcept {
    const auto from = [index](index_t place) { return (4 * index + place / 2) / Count * 2 + place % 2; };
    return _mm512_set_epi64(from(7), from(6), from(5), from(4), from(3), from(2), from(1), from(0));
  }

  static constexpr int loads_ahead = 0;
  static constexpr int prefetching_width = 4;
  static constexpr bool sorts_channels = false;
  static constexpr bool shuffles_bytes = true;
  static TENLAY_ALWAYS_INLINE ints repeat_lane(const void* from) noexcept {
    return _mm512_broadcast_i32x4(load_lane(from));
  }
  static TENLAY_ALWAYS_INLINE ints shuffle(ints values, ints from) noexcept {
    return _mm512_shuffle_epi8(values, from);
  }
  static TENLAY_ALWAYS_INLINE ints blend(ints a, ints b, ints take_b) noexcept {
    return _mm512_ternarylogic_epi32(take_b, b, a, 0xCA);
  }

  template <int Bytes>
  static TENLAY_ALWAYS_INLINE ints zip_low(ints a, ints b) noexcept {
    if constexpr (Bytes == 1) return _mm512_unpacklo_epi8(a, b);
    if constexpr (Bytes == 2) return _mm512_unpacklo_epi16(a, b);
    if constexpr (Bytes == 4) return _mm512_unpacklo_epi32(a, b);
    return _mm512_unpacklo_epi64(a, b);
  }
  template <int Bytes>
  static TENLAY_ALWAYS_INLINE ints zip_high(ints a, ints b) noexcept {
    if constexpr (Bytes == 1) return _mm512_unpackhi_epi8(a, b);
    if constexpr (Bytes == 2) return _mm512_unpackhi_epi16(a, b);
    if constexpr (Bytes == 4) return _mm512_unpackhi_epi32(a, b);
    return _mm512_unpackhi_epi64(a, b);
  }

  static TENLAY_ALWAYS_INLINE floats splat(float value) noexcept { return _mm512_set1_ps(value); }
  /// A NaN stays: these instructions return their second operand for one.
  static TENLAY_ALWAYS_INLINE floats clamp(floats values, floats low, floats high) noexcept {
    return keeping_nans(values, _mm512_min_ps(high, _mm512_max_ps(low, values)));
  }
  static TENLAY_ALWAYS_INLINE float add_lanes(floats values) noexcept { return _mm512_reduce_add_ps(values); }

  /// From bf16, and below, to it.
  static TENLAY_ALWAYS_INLINE floats widen(const void* from) noexcept {
    return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_cvtepu16_epi32(load_half(from)), 16));
  }

  /// By integer steps, because vcvtneps2bf16 flushes subnormals.
  static TENLAY_ALWAYS_INLINE void store_narrowed(void* to, floats values) noexcept {
    const ints bits = _mm512_castps_si512(values);
    const ints odd = _mm512_and_si512(_mm512_srli_epi32(bits, 16), _mm512_set1_epi32(1));
    const ints rounded = _mm512_add_epi32(_mm512_add_epi32(bits, _mm512_set1_epi32(0x7FFF)), odd);
    const __mmask16 is_nan = TENLAY_FINITE_MATH ? _mm512_movepi32_mask(__builtin_bit_cast(ints, nan_lanes(values)))
                                                : _mm512_cmp_ps_mask(values, values, _CMP_UNORD_Q);
    const ints upper = _mm512_mask_or_epi32(rounded, is_nan, bits, _mm512_set1_epi32(0x00400000));
    store_half(to, _mm512_cvtepi32_epi16(_mm512_srli_epi32(upper, 16)));
  }
};
