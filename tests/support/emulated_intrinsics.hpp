// The AVX-512 intrinsics that the kernels use, as portable code: SIMDe's where it has a correct one, else a lane loop.
// SIMDe's own aliases are not used, because they clash with <immintrin.h> under some compilers.
#pragma once

#define SIMDE_NO_NATIVE
#ifdef __clang__
#pragma clang diagnostic ignored \
    "-Wpass-failed"  // SIMDe asks for loops to be vectorised, which is not always possible.
#endif
#include <simde/x86/avx512.h>
#include <tenlay/core/f16.hpp>

#include <array>
#include <cstdint>

namespace testing::lanes {

template <class Lane, class Vector>
auto split(const Vector& vector) {
  using all = std::array<Lane, sizeof(Vector) / sizeof(Lane)>;
  return __builtin_bit_cast(all, vector);
}

/// Applies `convert` to each of sixteen lanes.
template <class Result, class From, class Vector, class Convert>
Result map_lanes(Vector vector, Convert convert) {
  std::array<decltype(convert(From())), 16> out{};
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = convert(split<From>(vector)[i]);
  return __builtin_bit_cast(Result, out);
}

template <class From, class Vector>
simde__m512i extend(Vector narrow) {
  return map_lanes<simde__m512i, From>(narrow, [](From lane) { return std::int32_t{lane}; });
}

/// Out of line, so that -ffast-math cannot regroup the parts of what is one instruction.
[[gnu::noinline]] inline simde__m512 multiply_add(simde__m512 a, simde__m512 b, simde__m512 sums) {
  return simde_mm512_fmadd_ps(a, b, sums);
}

inline simde__m256i truncate_to_16(simde__m512i words) {
  return map_lanes<simde__m256i, std::uint32_t>(words,
                                                [](std::uint32_t lane) { return static_cast<std::uint16_t>(lane); });
}

// The AVX2 kernels check tenlay::f16 against the hardware.
inline simde__m512 from_f16(simde__m256i halves) {
  return map_lanes<simde__m512, tenlay::f16>(halves, [](tenlay::f16 lane) { return static_cast<float>(lane); });
}

inline simde__m256i to_f16(simde__mmask16 /*all*/, simde__m512 floats, int /*nearest*/) {
  return map_lanes<simde__m256i, float>(floats, [](float lane) { return tenlay::f16(lane); });
}

inline void store_truncated_to_8(void* to, simde__mmask16 mask, simde__m512i words) {
  for (unsigned i = 0; i < 16; ++i) {
    if ((mask >> i & 1) != 0)
      static_cast<std::uint8_t*>(to)[i] = static_cast<std::uint8_t>(split<std::uint32_t>(words)[i]);
  }
}

template <class Vector>
void store_bytes_where(void* to, std::uint64_t mask, Vector bytes) {
  for (std::size_t i = 0; i < sizeof bytes; ++i) {
    if ((mask >> i & 1) != 0) static_cast<std::uint8_t*>(to)[i] = split<std::uint8_t>(bytes)[i];
  }
}

inline simde__m512i shuffle_where(simde__m512i others, simde__mmask16 mask, simde__m512i words, unsigned order) {
  auto out = split<std::int32_t>(others);
  for (unsigned i = 0; i < 16; ++i) {
    if ((mask >> i & 1) != 0) out[i] = split<std::int32_t>(words)[i / 4 * 4 + (order >> (i % 4 * 2) & 3)];
  }
  return __builtin_bit_cast(simde__m512i, out);
}

inline simde__m512i shift_right_signed(simde__m512i words, simde__m512i counts) {
  auto out = split<std::int32_t>(words);
  for (std::size_t i = 0; i < out.size(); ++i) {
    const std::uint32_t count = split<std::uint32_t>(counts)[i];
    out[i] >>= count > 31 ? 31 : static_cast<int>(count);
  }
  return __builtin_bit_cast(simde__m512i, out);
}

/// Sums wrap in hardware. SIMDe adds them as signed, which is undefined.
template <class Left, class Right>
simde__m512i dot(simde__m512i sums, simde__m512i left, simde__m512i right) {
  auto out = split<std::uint32_t>(sums);
  const auto a = split<Left>(left);
  const auto b = split<Right>(right);
  for (std::size_t i = 0; i < a.size(); ++i) out[i * sizeof(Left) / 4] += static_cast<std::uint32_t>(a[i] * b[i]);
  return __builtin_bit_cast(simde__m512i, out);
}

inline simde__m512i add_wrapping(simde__m512i left, simde__m512i right) {
  auto out = split<std::uint32_t>(left);
  for (std::size_t i = 0; i < out.size(); ++i) out[i] += split<std::uint32_t>(right)[i];
  return __builtin_bit_cast(simde__m512i, out);
}

inline simde__m512i subtract_wrapping(simde__m512i left, simde__m512i right) {
  auto out = split<std::uint32_t>(left);
  for (std::size_t i = 0; i < out.size(); ++i) out[i] -= split<std::uint32_t>(right)[i];
  return __builtin_bit_cast(simde__m512i, out);
}

inline simde__m512i gather_words(simde__m512i indices, const std::uint32_t* table, int /*bytes*/) {
  return map_lanes<simde__m512i, std::int32_t>(indices, [table](std::int32_t index) { return table[index]; });
}

inline float add_all(simde__m512 floats) {
  auto sums = split<float>(floats);
  for (std::size_t half = 8; half > 0; half /= 2) {
    for (std::size_t i = 0; i < half; ++i) sums[i] += sums[i + half];
  }
  return sums[0];
}

/// The hardware faults on any other address.
inline void store_aligned(void* to, simde__m512i value) {
  if (reinterpret_cast<std::uintptr_t>(to) % 64 != 0) __builtin_trap();
  simde_mm512_storeu_si512(to, value);
}

}  // namespace testing::lanes

// NOLINTBEGIN(bugprone-reserved-identifier): these stand in for the compiler's own names.
#define _mm512_add_epi32 testing::lanes::add_wrapping
#define _mm512_cvtepi16_epi32 testing::lanes::extend<std::int16_t>
#define _mm512_cvtepi8_epi32 testing::lanes::extend<std::int8_t>
#define _mm512_cvtepu8_epi32 testing::lanes::extend<std::uint8_t>
#define _mm512_i32gather_epi32 testing::lanes::gather_words
#define _mm512_cvtph_ps testing::lanes::from_f16
#define _mm512_maskz_cvtps_ph testing::lanes::to_f16
#define _mm512_cvtepi32_epi16 testing::lanes::truncate_to_16
#define _mm512_dpbusd_epi32 testing::lanes::dot<std::uint8_t, std::int8_t>
#define _mm512_mask_cvtepi32_storeu_epi8 testing::lanes::store_truncated_to_8
#define _mm512_mask_shuffle_epi32 testing::lanes::shuffle_where
#define _mm512_shuffle_epi32(words, order) testing::lanes::shuffle_where(words, 0xFFFF, words, order)
#define _mm512_mask_storeu_epi8 testing::lanes::store_bytes_where
#define _mm256_mask_storeu_epi8 testing::lanes::store_bytes_where
#define _mm_mask_storeu_epi8 testing::lanes::store_bytes_where
#define _mm512_reduce_add_ps testing::lanes::add_all
#define _mm512_stream_si512 testing::lanes::store_aligned
#define _mm512_sub_epi32 testing::lanes::subtract_wrapping
#define _mm512_srav_epi32 testing::lanes::shift_right_signed

#define _MM_FROUND_TO_NEAREST_INT SIMDE_MM_FROUND_TO_NEAREST_INT
#define _MM_PERM_DDBB 0xF5
#define _CMP_ORD_Q SIMDE_CMP_ORD_Q
#define _CMP_UNORD_Q SIMDE_CMP_UNORD_Q
#define __m128i simde__m128i
#define __m256i simde__m256i
#define __m512 simde__m512
#define __m512bh simde__m512bh
#define __m512i simde__m512i
#define __mmask8 simde__mmask8
#define __mmask16 simde__mmask16
#define _mm256_loadu_si256 simde_mm256_loadu_si256
#define _mm256_storeu_si256 simde_mm256_storeu_si256
#define _mm512_abs_epi32 simde_mm512_abs_epi32
#define _mm512_add_epi16 simde_mm512_add_epi16
#define _mm512_and_si512 simde_mm512_and_si512
#define _mm512_castps_si512 simde_mm512_castps_si512
#define _mm512_castsi128_si512 simde_mm512_castsi128_si512
#define _mm512_castsi512_ps simde_mm512_castsi512_ps
#define _mm512_cmp_ps_mask simde_mm512_cmp_ps_mask
#define _mm512_cvtepi32_ps simde_mm512_cvtepi32_ps
#define _mm512_cvtepi8_epi16 simde_mm512_cvtepi8_epi16
#define _mm512_cvtepu16_epi32 simde_mm512_cvtepu16_epi32
#define _mm512_cvtps_epi32 simde_mm512_cvtps_epi32
#define _mm512_dpbf16_ps simde_mm512_dpbf16_ps
#define _mm512_fmadd_ps testing::lanes::multiply_add
#define _mm512_inserti32x4 simde_mm512_inserti32x4
#define _mm512_loadu_ps simde_mm512_loadu_ps
#define _mm512_loadu_si512 simde_mm512_loadu_si512
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#define _mm512_maddubs_epi16 simde_mm512_maddubs_epi16
#define _mm512_mask_blend_epi32 simde_mm512_mask_blend_epi32
#define _mm512_mask_or_epi32 simde_mm512_mask_or_epi32
#define _mm512_max_epi32 simde_mm512_max_epi32
#define _mm512_min_epi32 simde_mm512_min_epi32
#define _mm512_min_ps simde_mm512_min_ps
#define _mm512_mul_epi32 simde_mm512_mul_epi32
#undef _mm512_mul_epu32
#define _mm512_mul_epu32 simde_mm512_mul_epu32
#define _mm512_mul_ps simde_mm512_mul_ps
#define _mm512_set1_epi16 simde_mm512_set1_epi16
#define _mm512_set1_epi32 simde_mm512_set1_epi32
#define _mm512_set1_epi64 simde_mm512_set1_epi64
#define _mm512_add_epi64 simde_mm512_add_epi64
#define _mm512_or_si512 simde_mm512_or_si512
#define _mm512_sllv_epi64 simde_mm512_sllv_epi64
#define _mm512_set1_epi8(byte) simde_mm512_set1_epi8(static_cast<std::int8_t>(byte))  // Intel's takes a char.
#define _mm512_set1_ps simde_mm512_set1_ps
#define _mm512_set_epi64 simde_mm512_set_epi64
#define _mm512_setzero_si512 simde_mm512_setzero_si512
#define _mm512_slli_epi32 simde_mm512_slli_epi32
#define _mm512_sllv_epi32 simde_mm512_sllv_epi32
#define _mm512_srli_epi32 simde_mm512_srli_epi32
#define _mm512_srli_epi64 simde_mm512_srli_epi64
#define _mm512_storeu_ps simde_mm512_storeu_ps
#define _mm512_storeu_si512 simde_mm512_storeu_si512
#define _mm512_sub_epi16 simde_mm512_sub_epi16
#define _mm512_unpackhi_epi16 simde_mm512_unpackhi_epi16
#define _mm512_unpackhi_epi32 simde_mm512_unpackhi_epi32
#define _mm512_unpackhi_epi64 simde_mm512_unpackhi_epi64
#define _mm512_unpackhi_epi8 simde_mm512_unpackhi_epi8
#define _mm512_unpacklo_epi16 simde_mm512_unpacklo_epi16
#define _mm512_unpacklo_epi32 simde_mm512_unpacklo_epi32
#define _mm512_unpacklo_epi64 simde_mm512_unpacklo_epi64
#define _mm512_unpacklo_epi8 simde_mm512_unpacklo_epi8
#define _mm512_xor_si512 simde_mm512_xor_si512
#define _mm_loadu_si128 simde_mm_loadu_si128
#define _mm512_maskz_mov_ps simde_mm512_maskz_mov_ps
#define _mm512_max_ps simde_mm512_max_ps
#define _mm512_sqrt_ps simde_mm512_sqrt_ps
#define _mm512_sub_ps simde_mm512_sub_ps
#define _mm512_broadcast_i32x4 simde_mm512_broadcast_i32x4
#define _mm512_castsi512_si128 simde_mm512_castsi512_si128
#define _mm512_extracti32x4_epi32 simde_mm512_extracti32x4_epi32
#define _mm512_shuffle_epi8 simde_mm512_shuffle_epi8
#define _mm512_ternarylogic_epi32 simde_mm512_ternarylogic_epi32
#define _mm_storeu_si128 simde_mm_storeu_si128
#define _mm512_adds_epi16 simde_mm512_adds_epi16
#define _mm512_packs_epi32 simde_mm512_packs_epi32
#define _mm512_packs_epi16 simde_mm512_packs_epi16
#define _mm512_min_epi8 simde_mm512_min_epi8
#define _mm512_max_epi8 simde_mm512_max_epi8
#define _mm512_permutexvar_epi32 simde_mm512_permutexvar_epi32
#define _mm512_permutexvar_epi64 simde_mm512_permutexvar_epi64
#define _mm512_mask_permutexvar_epi64 simde_mm512_mask_permutexvar_epi64
#define _mm512_set_epi32 simde_mm512_set_epi32
#define _mm512_castsi512_si256 simde_mm512_castsi512_si256
#define _mm512_extracti64x4_epi64 simde_mm512_extracti64x4_epi64
#define _mm512_movepi32_mask simde_mm512_movepi32_mask
// NOLINTEND(bugprone-reserved-identifier)
