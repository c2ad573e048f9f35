// What this CPU can do: by the compiler's flags for a fixed target, and else by asking it or the operating system.
#pragma once

#include <cstdint>

#include "tenlay/core/config.hpp"

#if TENLAY_WITH_NEON && !TENLAY_FIXED_TARGET && defined(__linux__)
#include <sys/auxv.h>
#elif TENLAY_WITH_NEON && !TENLAY_FIXED_TARGET && defined(__APPLE__)
#include <sys/sysctl.h>
#endif

namespace tenlay::detail {

/// Bits of a set.
namespace feature {
inline constexpr std::uint32_t avx2 = 1U << 0U;  // With FMA and F16C.
inline constexpr std::uint32_t avx_vnni = 1U << 1U;
inline constexpr std::uint32_t avx512 = 1U << 2U;  // F, BW, DQ and VL.
inline constexpr std::uint32_t avx512_vnni = 1U << 3U;
inline constexpr std::uint32_t avx512_bf16 = 1U << 4U;
/// Intel's cores from Sapphire Rapids on issue vdpbf16ps at a quarter of the rate of fp32 multiply-adds.
inline constexpr std::uint32_t slow_bf16 = 1U << 5U;
inline constexpr std::uint32_t neon = 1U << 6U;
inline constexpr std::uint32_t dotprod = 1U << 7U;
inline constexpr std::uint32_t i8mm = 1U << 8U;
inline constexpr std::uint32_t neon_bf16 = 1U << 9U;
inline constexpr std::uint32_t dsp = 1U << 10U;
inline constexpr std::uint32_t mve = 1U << 11U;
}  // namespace feature

inline namespace TENLAY_ISA_KEY {

constexpr std::uint32_t only_if(bool present, std::uint32_t bits) noexcept { return present ? bits : 0; }

/// What the compiler's flags promise.
inline constexpr std::uint32_t compiled_features =
    TENLAY_X86 * TENLAY_BIT(__AVX2__) * TENLAY_BIT(__FMA__) * TENLAY_BIT(__F16C__) * feature::avx2 |
    TENLAY_BIT(__AVX512BW__) * TENLAY_BIT(__AVX512VL__) * TENLAY_BIT(__AVX512DQ__) * feature::avx512 |
    TENLAY_BIT(__AVXVNNI__) * feature::avx_vnni | TENLAY_BIT(__AVX512VNNI__) * feature::avx512_vnni |
    TENLAY_BIT(__AVX512BF16__) * feature::avx512_bf16 | TENLAY_BIT(__AMX_BF16__) * feature::slow_bf16 |
    TENLAY_WITH_NEON * feature::neon | TENLAY_BIT(__ARM_FEATURE_DOTPROD) * feature::dotprod |
    TENLAY_BIT(__ARM_FEATURE_MATMUL_INT8) * feature::i8mm |
    TENLAY_BIT(__ARM_FEATURE_BF16_VECTOR_ARITHMETIC) * feature::neon_bf16 | TENLAY_WITH_DSP * feature::dsp |
    TENLAY_WITH_MVE * feature::mve;

#if TENLAY_X86 && !TENLAY_FIXED_TARGET

struct cpuid_leaf {
  std::uint32_t eax, ebx, ecx, edx;
};

// Not <cpuid.h>: clang's has no include guard before version 15, so it would break a user who includes it too.
inline cpuid_leaf cpuid(std::uint32_t leaf, std::uint32_t subleaf = 0) noexcept {
  cpuid_leaf out{};
  __asm__("cpuid" : "=a"(out.eax), "=b"(out.ebx), "=c"(out.ecx), "=d"(out.edx) : "a"(leaf), "c"(subleaf));
  return out;
}

/// The register files that the operating system saves. @pre OSXSAVE is set.
inline std::uint32_t saved_register_state() noexcept {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

inline std::uint32_t detect_features() noexcept {
  const auto has = [](std::uint32_t bits, std::uint32_t wanted) { return (bits & wanted) == wanted; };
  constexpr std::uint32_t fma_osxsave_avx_f16c = 1U << 12U | 1U << 27U | 1U << 28U | 1U << 29U;
  constexpr std::uint32_t avx512_f_dq_bw_vl = 1U << 16U | 1U << 17U | 1U << 30U | 1U << 31U;
  constexpr std::uint32_t ymm_state = 0x06;
  constexpr std::uint32_t zmm_state = 0xE6;
  constexpr std::uint32_t intel = 0x756E6547;  // "Genu"
  if (cpuid(0).eax < 7 || !has(cpuid(1).ecx, fma_osxsave_avx_f16c)) return 0;

  const std::uint32_t state = saved_register_state();
  const cpuid_leaf extended = cpuid(7);
  const cpuid_leaf later = extended.eax >= 1 ? cpuid(7, 1) : cpuid_leaf{};
  const bool has_avx512_fp16 = has(extended.edx, 1U << 23U);
  return only_if(has(state, ymm_state) && has(extended.ebx, 1U << 5U), feature::avx2) |
         only_if(has(later.eax, 1U << 4U), feature::avx_vnni) |
         only_if(has(state, zmm_state) && has(extended.ebx, avx512_f_dq_bw_vl), feature::avx512) |
         only_if(has(extended.ecx, 1U << 11U), feature::avx512_vnni) |
         only_if(has(later.eax, 1U << 5U), feature::avx512_bf16) |
         only_if(cpuid(0).ebx == intel && has_avx512_fp16, feature::slow_bf16);
}

#elif TENLAY_WITH_NEON && !TENLAY_FIXED_TARGET && defined(__linux__)

/// Android too. Older C libraries lack these constants' names.
inline std::uint32_t detect_features() noexcept {
  constexpr unsigned long hwcap = 16;
  constexpr unsigned long hwcap2 = 26;
  const auto has = [](unsigned long word, unsigned bit) { return (getauxval(word) >> bit & 1U) != 0; };
  return feature::neon | only_if(has(hwcap, 20), feature::dotprod) | only_if(has(hwcap2, 13), feature::i8mm) |
         only_if(has(hwcap2, 14), feature::neon_bf16);
}

#elif TENLAY_WITH_NEON && !TENLAY_FIXED_TARGET && defined(__APPLE__)

inline std::uint32_t detect_features() noexcept {
  const auto has = [](const char* name) {
    int value = 0;
    std::size_t size = sizeof(value);
    return sysctlbyname(name, &value, &size, nullptr, 0) == 0 && value != 0;
  };
  return compiled_features | only_if(has("hw.optional.arm.FEAT_DotProd"), feature::dotprod) |
         only_if(has("hw.optional.arm.FEAT_I8MM"), feature::i8mm) |
         only_if(has("hw.optional.arm.FEAT_BF16"), feature::neon_bf16);
}

#else

constexpr std::uint32_t detect_features() noexcept { return compiled_features; }

#endif

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
