// What a CPU can do, from the compiler's flags or from its system's answers. detect.hpp asks the questions.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/config.hpp"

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

struct cpuid_leaf {
  std::uint32_t eax, ebx, ecx, edx;
};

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

/// @param cpuid Takes a leaf and a subleaf.
/// @param saved_state Gives XCR0, the register files that the system saves. It is called only if the CPU has it.
template <class Cpuid, class SavedState>
constexpr std::uint32_t x86_features(Cpuid cpuid, SavedState saved_state) noexcept {
  const auto has = [](std::uint32_t bits, std::uint32_t wanted) { return (bits & wanted) == wanted; };
  constexpr std::uint32_t fma_osxsave_avx_f16c = 1U << 12U | 1U << 27U | 1U << 28U | 1U << 29U;
  constexpr std::uint32_t avx512_f_dq_bw_vl = 1U << 16U | 1U << 17U | 1U << 30U | 1U << 31U;
  constexpr std::uint32_t ymm_state = 0x06;
  constexpr std::uint32_t zmm_state = 0xE6;
  constexpr std::uint32_t intel = 0x756E6547;  // "Genu"
  if (cpuid(0U, 0U).eax < 7 || !has(cpuid(1U, 0U).ecx, fma_osxsave_avx_f16c)) return 0;

  const std::uint32_t state = saved_state();
  const cpuid_leaf extended = cpuid(7U, 0U);
  const cpuid_leaf later = extended.eax >= 1 ? cpuid(7U, 1U) : cpuid_leaf{};
  const bool has_avx512_fp16 = has(extended.edx, 1U << 23U);
  return only_if(has(state, ymm_state) && has(extended.ebx, 1U << 5U), feature::avx2) |
         only_if(has(later.eax, 1U << 4U), feature::avx_vnni) |
         only_if(has(state, zmm_state) && has(extended.ebx, avx512_f_dq_bw_vl), feature::avx512) |
         only_if(has(extended.ecx, 1U << 11U), feature::avx512_vnni) |
         only_if(has(later.eax, 1U << 5U), feature::avx512_bf16) |
         only_if(cpuid(0U, 0U).ebx == intel && has_avx512_fp16, feature::slow_bf16);
}

/// macOS adds AVX-512 to a thread's XCR0 only when the thread first uses it, and says by `sysctl` that it will. Before
/// Darwin 21.3, which is macOS 12.2, a signal could corrupt the mask registers.
/// @param is_set Takes the name of a `sysctl`. @param release The kernel's, as in "21.3.0".
template <class IsSet>
constexpr std::uint32_t state_saved_by_macos(std::uint32_t xcr0, IsSet is_set, std::string_view release) noexcept {
  constexpr std::uint32_t avx512_state = 0xE0;
  int numbers[2] = {};
  for (std::size_t i = 0, at = 0; i < release.size() && at < 2; ++i) {
    if (release[i] == '.') {
      ++at;
    } else {
      numbers[at] = 10 * numbers[at] + (release[i] - '0');
    }
  }
  const bool is_sound = numbers[0] > 21 || (numbers[0] == 21 && numbers[1] >= 3);
  return (xcr0 & ~avx512_state) | only_if(is_sound && is_set("hw.optional.avx512f"), avx512_state);
}

/// Android's too. @param value_at Takes a key of the auxiliary vector.
template <class ValueAt>
constexpr std::uint32_t linux_arm_features(ValueAt value_at) noexcept {
  constexpr unsigned long hwcap = 16;
  constexpr unsigned long hwcap2 = 26;
  const auto has = [&](unsigned long key, unsigned bit) { return (value_at(key) >> bit & 1U) != 0; };
  return only_if(has(hwcap, 20), feature::dotprod) | only_if(has(hwcap2, 13), feature::i8mm) |
         only_if(has(hwcap2, 14), feature::neon_bf16);
}

template <class IsSet>
constexpr std::uint32_t apple_arm_features(IsSet is_set) noexcept {
  return only_if(is_set("hw.optional.arm.FEAT_DotProd"), feature::dotprod) |
         only_if(is_set("hw.optional.arm.FEAT_I8MM"), feature::i8mm) |
         only_if(is_set("hw.optional.arm.FEAT_BF16"), feature::neon_bf16);
}

/// @param is_present As `IsProcessorFeaturePresent`, which says no to a number that is newer than the system.
template <class IsPresent>
constexpr std::uint32_t windows_arm_features(IsPresent is_present) noexcept {
  constexpr unsigned long v82_dp = 43;
  constexpr unsigned long v82_i8mm = 66;
  constexpr unsigned long v86_bf16 = 68;
  return only_if(is_present(v82_dp), feature::dotprod) | only_if(is_present(v82_i8mm), feature::i8mm) |
         only_if(is_present(v86_bf16), feature::neon_bf16);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
