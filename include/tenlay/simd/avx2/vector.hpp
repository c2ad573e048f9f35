#pragma once

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/simd/target.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

/// g++ 12 turns blendv_epi8 into a test of whether a plain char is negative, which under -funsigned-char it never is.
inline constexpr bool blends_by_sign = static_cast<char>(-1) < 0;

/// 128-bit registers, for what is too small for the full width.
struct half_vector {
  static constexpr index_t bytes = 16;
  using ints = __m128i;

  static TENLAY_ALWAYS_INLINE ints load(const void* from) noexcept {
    return _mm_loadu_si128(static_cast<const __m128i*>(from));
  }
  static TENLAY_ALWAYS_INLINE ints load_lanes(const std::byte* from, index_t /*lane_stride*/) noexcept {
    return load(from);
  }
  static TENLAY_ALWAYS_INLINE void store(void* to, ints value) noexcept {
    _mm_storeu_si128(static_cast<__m128i*>(to), value);
  }
  template <int Count>
  static TENLAY_ALWAYS_INLINE void store_lanes(std::byte* to, const ints (&values)[Count]) noexcept {
    TENLAY_UNROLL
    for (int i = 0; i < Count; ++i) store(to + i * bytes, values[i]);
  }

  static constexpr bool sorts_channels = false;
  static constexpr bool shuffles_bytes = true;
  static TENLAY_ALWAYS_INLINE ints repeat_lane(const void* from) noexcept { return load(from); }
  static TENLAY_ALWAYS_INLINE ints shuffle(ints values, ints from) noexcept { return _mm_shuffle_epi8(values, from); }
  static TENLAY_ALWAYS_INLINE ints blend(ints a, ints b, ints take_b) noexcept {
    return blends_by_sign ? _mm_blendv_epi8(a, b, take_b) : a ^ ((a ^ b) & take_b);
  }

  template <int Bytes>
  static TENLAY_ALWAYS_INLINE ints zip_low(ints a, ints b) noexcept {
    if constexpr (Bytes == 1) return _mm_unpacklo_epi8(a, b);
    if constexpr (Bytes == 2) return _mm_unpacklo_epi16(a, b);
    if constexpr (Bytes == 4) return _mm_unpacklo_epi32(a, b);
    return _mm_unpacklo_epi64(a, b);
  }
  template <int Bytes>
  static TENLAY_ALWAYS_INLINE ints zip_high(ints a, ints b) noexcept {
    if constexpr (Bytes == 1) return _mm_unpackhi_epi8(a, b);
    if constexpr (Bytes == 2) return _mm_unpackhi_epi16(a, b);
    if constexpr (Bytes == 4) return _mm_unpackhi_epi32(a, b);
    return _mm_unpackhi_epi64(a, b);
  }
};

inline constexpr index_t register_bytes = 32;

#include "tenlay/simd/lanes.inl"
#include "tenlay/simd/nans.inl"

struct vector {
  static constexpr index_t bytes = register_bytes;
  using ints = __m256i;
  using floats = __m256;

  static TENLAY_ALWAYS_INLINE ints load(const void* from) noexcept {
    return _mm256_loadu_si256(static_cast<const __m256i*>(from));
  }
  static TENLAY_ALWAYS_INLINE floats load_floats(const void* from) noexcept {
    return _mm256_loadu_ps(static_cast<const float*>(from));
  }
  /// Eight int8 values as int32.
  static TENLAY_ALWAYS_INLINE ints load_widened(const std::int8_t* from) noexcept {
    return _mm256_cvtepi8_epi32(_mm_loadl_epi64(static_cast<const __m128i*>(static_cast<const void*>(from))));
  }
  /// Each 128-bit lane from its own address.
  static TENLAY_ALWAYS_INLINE ints load_lanes(const std::byte* from, index_t lane_stride) noexcept {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(half_vector::load(from)),
                                   half_vector::load(from + lane_stride), 1);
  }
  static TENLAY_ALWAYS_INLINE bool any_negative(ints words) noexcept {
    return _mm256_movemask_ps(_mm256_castsi256_ps(words)) != 0;
  }
  static TENLAY_ALWAYS_INLINE ints broadcast32(const void* from) noexcept { return _mm256_set1_epi32(read<int>(from)); }
  static TENLAY_ALWAYS_INLINE void store(void* to, ints value) noexcept {
    _mm256_storeu_si256(static_cast<__m256i*>(to), value);
  }
  static TENLAY_ALWAYS_INLINE void store(void* to, floats value) noexcept {
    _mm256_storeu_ps(static_cast<float*>(to), value);
  }
  /// Past the caches. @pre `to` is aligned.
  static TENLAY_ALWAYS_INLINE void stream(void* to, ints value) noexcept {
    _mm256_stream_si256(static_cast<__m256i*>(to), value);
  }
  static TENLAY_ALWAYS_INLINE void store_lane(void* to, ints value, int lane) noexcept {
    half_vector::store(to, lane == 0 ? _mm256_castsi256_si128(value) : _mm256_extracti128_si256(value, 1));
  }
  /// The first lane of each register in turn, then the second of each.
  template <int Count>
  static TENLAY_ALWAYS_INLINE void store_lanes(std::byte* to, const ints (&values)[Count]) noexcept {
    TENLAY_UNROLL
    for (int i = 0; i < Count; ++i) {
      const ints a = values[2 * i % Count];
      const ints b = values[(2 * i + 1) % Count];
      if (2 * i + 1 == Count) {
        store(to + i * bytes, _mm256_blend_epi32(a, b, 0xF0));
      } else {
        store(to + i * bytes,
              2 * i < Count ? _mm256_permute2x128_si256(a, b, 0x20) : _mm256_permute2x128_si256(a, b, 0x31));
      }
    }
  }

  static constexpr int loads_ahead = 0;
  static constexpr int prefetching_width = 2;
  static constexpr bool sorts_channels = false;
  static constexpr bool shuffles_bytes = true;
  static TENLAY_ALWAYS_INLINE ints repeat_lane(const void* from) noexcept {
    return _mm256_broadcastsi128_si256(half_vector::load(from));
  }
  static TENLAY_ALWAYS_INLINE ints shuffle(ints values, ints from) noexcept {
    return _mm256_shuffle_epi8(values, from);
  }
  static TENLAY_ALWAYS_INLINE ints blend(ints a, ints b, ints take_b) noexcept {
    return blends_by_sign ? _mm256_blendv_epi8(a, b, take_b) : a ^ ((a ^ b) & take_b);
  }

  template <int Bytes>
  static TENLAY_ALWAYS_INLINE ints zip_low(ints a, ints b) noexcept {
    if constexpr (Bytes == 1) return _mm256_unpacklo_epi8(a, b);
    if constexpr (Bytes == 2) return _mm256_unpacklo_epi16(a, b);
    if constexpr (Bytes == 4) return _mm256_unpacklo_epi32(a, b);
    return _mm256_unpacklo_epi64(a, b);
  }
  template <int Bytes>
  static TENLAY_ALWAYS_INLINE ints zip_high(ints a, ints b) noexcept {
    if constexpr (Bytes == 1) return _mm256_unpackhi_epi8(a, b);
    if constexpr (Bytes == 2) return _mm256_unpackhi_epi16(a, b);
    if constexpr (Bytes == 4) return _mm256_unpackhi_epi32(a, b);
    return _mm256_unpackhi_epi64(a, b);
  }

  static TENLAY_ALWAYS_INLINE floats splat(float value) noexcept { return _mm256_set1_ps(value); }
  static TENLAY_ALWAYS_INLINE floats either_is_nan(floats a, floats b) noexcept {
    if (TENLAY_FINITE_MATH) return __builtin_bit_cast(floats, nan_lanes(a) | nan_lanes(b));
    return _mm256_cmp_ps(a, b, _CMP_UNORD_Q);
  }
  /// A NaN stays: these instructions return their second operand for one.
  static TENLAY_ALWAYS_INLINE floats clamp(floats values, floats low, floats high) noexcept {
    return keeping_nans(values, _mm256_min_ps(high, _mm256_max_ps(low, values)));
  }
  static TENLAY_ALWAYS_INLINE float add_lanes(floats values) noexcept {
    const __m128 four = _mm256_castps256_ps128(values) + _mm256_extractf128_ps(values, 1);
    const __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
  }

  /// From bf16, and below, to it.
  static TENLAY_ALWAYS_INLINE floats widen(const void* from) noexcept {
    return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvtepu16_epi32(half_vector::load(from)), 16));
  }

  static TENLAY_ALWAYS_INLINE void store_narrowed(void* to, floats values) noexcept {
    const ints bits = _mm256_castps_si256(values);
    const ints odd = _mm256_and_si256(_mm256_srli_epi32(bits, 16), _mm256_set1_epi32(1));
    const ints rounded = _mm256_add_epi32(_mm256_add_epi32(bits, _mm256_set1_epi32(0x7FFF)), odd);
    const ints quiet = _mm256_or_si256(bits, _mm256_set1_epi32(0x00400000));
    const ints upper = _mm256_srli_epi32(blend(rounded, quiet, _mm256_castps_si256(either_is_nan(values, values))), 16);
    half_vector::store(to, _mm_packus_epi32(_mm256_castsi256_si128(upper), _mm256_extracti128_si256(upper, 1)));
  }
};

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif
