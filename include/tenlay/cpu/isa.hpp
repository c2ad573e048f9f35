// Which instruction sets this CPU has, and which of them kernels may use.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/status.hpp"
#include "tenlay/cpu/detail/arm_features.hpp"

// Which x86 tiers are compiled: all of them, unless the target is fixed and the compiler's flags lack one.
#define TENLAY_WITH_AVX2 \
  (TENLAY_X86 && (!TENLAY_FIXED_TARGET || (TENLAY_BIT(__AVX2__) && TENLAY_BIT(__FMA__) && TENLAY_BIT(__F16C__))))
#define TENLAY_WITH_AVX512 \
  (TENLAY_WITH_AVX2 &&     \
   (!TENLAY_FIXED_TARGET || (TENLAY_BIT(__AVX512BW__) && TENLAY_BIT(__AVX512VL__) && TENLAY_BIT(__AVX512DQ__))))

// Outside the namespace, so that it is the whole program's whatever each file's settings. It starts as `isa::best`.
inline std::uint8_t tenlay_isa_limit = 31;

namespace tenlay {

/// Tiers of kernels, weakest first within each architecture.
enum class isa : std::uint8_t {
  scalar = 0,
  portable = 1,  ///< xsimd, for whatever the compiler's flags allow.
  avx2 = 8,      ///< With FMA and F16C.
  avx_vnni = 9,  ///< VNNI in 256-bit registers, with no need of AVX-512.
  avx512 = 12,   ///< F, BW, DQ and VL.
  avx512_vnni = 13,
  avx512_bf16 = 14,
  neon = 16,  ///< AArch64.
  neon_dotprod = 17,
  neon_i8mm = 18,
  neon_bf16 = 19,
  dsp = 24,   ///< Cortex-M4, M7 and M33.
  mve = 25,   ///< Helium: Cortex-M55 and M85.
  best = 31,  ///< As a limit: none.
};

/// Every tier of every architecture. `cpu_has` says which run here.
inline constexpr isa all_isas[] = {isa::scalar,      isa::portable,    isa::avx2, isa::avx_vnni,     isa::avx512,
                                   isa::avx512_vnni, isa::avx512_bf16, isa::neon, isa::neon_dotprod, isa::neon_i8mm,
                                   isa::neon_bf16,   isa::dsp,         isa::mve};

namespace detail {

// Plain data outside the keyed namespace, so that a program's files share it. Accessed atomically.
inline std::uint32_t detected_isas = 0;

/// A status that the caller may leave unread.
struct optional_status : status {};

inline namespace TENLAY_ISA_KEY {

constexpr std::uint32_t isa_bit(isa tier, bool present = true) noexcept {
  return present ? std::uint32_t{1} << static_cast<unsigned>(tier) : 0;
}

inline constexpr std::uint32_t baseline_isas = isa_bit(isa::scalar) | isa_bit(isa::portable) |
                                               isa_bit(isa::dsp, TENLAY_WITH_DSP == 1) |
                                               isa_bit(isa::mve, TENLAY_WITH_MVE == 1);

/// Not a tier, but kept among their bits. Intel's cores from Sapphire Rapids on issue vdpbf16ps at a quarter of the
/// rate of fp32 multiply-adds, so that widening is faster.
inline constexpr std::uint32_t slow_bf16_bit = std::uint32_t{1} << 30U;

/// Whether some CPU that runs this program could have the tier. This one need not.
constexpr bool is_of_this_architecture(isa tier) noexcept {
  if (tier == isa::avx2 || tier == isa::avx_vnni || (tier >= isa::avx512 && tier <= isa::avx512_bf16))
    return TENLAY_X86 == 1;
  if (tier >= isa::neon && tier <= isa::neon_bf16) return TENLAY_WITH_NEON == 1;
  if (tier == isa::dsp || tier == isa::mve) return TENLAY_WITH_DSP == 1;
  return tier <= isa::portable || tier == isa::best;
}

constexpr std::uint32_t neon_isas(arm_features has) noexcept {
  return isa_bit(isa::neon) | isa_bit(isa::neon_dotprod, has.dotprod) | isa_bit(isa::neon_i8mm, has.i8mm) |
         isa_bit(isa::neon_bf16, has.bf16);
}

#if TENLAY_FIXED_TARGET

constexpr std::uint32_t available_isas() noexcept {
  std::uint32_t isas = baseline_isas;
#if TENLAY_WITH_AVX2
  isas |= isa_bit(isa::avx2) | isa_bit(isa::avx_vnni, TENLAY_BIT(__AVXVNNI__) == 1);
#endif
#if TENLAY_WITH_AVX512
  isas |= isa_bit(isa::avx512) | isa_bit(isa::avx512_vnni, TENLAY_BIT(__AVX512VNNI__) == 1) |
          isa_bit(isa::avx512_bf16, TENLAY_BIT(__AVX512BF16__) == 1) | TENLAY_BIT(__AMX_BF16__) * slow_bf16_bit;
#endif
#if TENLAY_WITH_NEON
  isas |= neon_isas(compiled_arm_features);
#endif
  return isas;
}

#else

#if TENLAY_X86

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

inline std::uint32_t detect_isas() noexcept {
  const auto has = [](std::uint32_t bits, std::uint32_t wanted) { return (bits & wanted) == wanted; };
  constexpr std::uint32_t fma_osxsave_avx_f16c = 1U << 12U | 1U << 27U | 1U << 28U | 1U << 29U;
  constexpr std::uint32_t avx512_f_dq_bw_vl = 1U << 16U | 1U << 17U | 1U << 30U | 1U << 31U;
  constexpr std::uint32_t ymm_state = 0x06;
  constexpr std::uint32_t zmm_state = 0xE6;
  if (cpuid(0).eax < 7 || !has(cpuid(1).ecx, fma_osxsave_avx_f16c)) return baseline_isas;

  const std::uint32_t state = saved_register_state();
  const cpuid_leaf extended = cpuid(7);
  const cpuid_leaf later = extended.eax >= 1 ? cpuid(7, 1) : cpuid_leaf{};
  const bool avx2 = has(state, ymm_state) && has(extended.ebx, 1U << 5U);
  const bool avx512 = avx2 && has(state, zmm_state) && has(extended.ebx, avx512_f_dq_bw_vl);
  constexpr std::uint32_t intel = 0x756E6547;                                    // "Genu"
  const bool slow_bf16 = cpuid(0).ebx == intel && has(extended.edx, 1U << 23U);  // AVX512-FP16 marks those cores.
  return baseline_isas | (slow_bf16 ? slow_bf16_bit : 0) | isa_bit(isa::avx2, avx2) |
         isa_bit(isa::avx_vnni, avx2 && has(later.eax, 1U << 4U)) | isa_bit(isa::avx512, avx512) |
         isa_bit(isa::avx512_vnni, avx512 && has(extended.ecx, 1U << 11U)) |
         isa_bit(isa::avx512_bf16, avx512 && has(later.eax, 1U << 5U));
}

#elif TENLAY_WITH_NEON

inline std::uint32_t detect_isas() noexcept { return baseline_isas | neon_isas(detect_arm_features()); }

#else

inline std::uint32_t detect_isas() noexcept { return baseline_isas; }

#endif

/// Needs no guarded static: threads that race here store the same value.
inline std::uint32_t available_isas() noexcept {
  std::uint32_t isas = __atomic_load_n(&detected_isas, __ATOMIC_RELAXED);
  if (isas == 0) {
    isas = detect_isas();
    __atomic_store_n(&detected_isas, isas, __ATOMIC_RELAXED);
  }
  return isas;
}

#endif

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

constexpr std::string_view name_of(isa tier) noexcept {
  switch (tier) {
    case isa::scalar: return "scalar";
    case isa::portable: return "portable";
    case isa::avx2: return "avx2";
    case isa::avx_vnni: return "avx_vnni";
    case isa::avx512: return "avx512";
    case isa::avx512_vnni: return "avx512_vnni";
    case isa::avx512_bf16: return "avx512_bf16";
    case isa::neon: return "neon";
    case isa::neon_dotprod: return "neon_dotprod";
    case isa::neon_i8mm: return "neon_i8mm";
    case isa::neon_bf16: return "neon_bf16";
    case isa::dsp: return "dsp";
    case isa::mve: return "mve";
    case isa::best: return "best";
  }
  return "unknown";
}

#if TENLAY_FIXED_TARGET

/// Whether the compiler's flags allow kernels of this tier.
constexpr bool cpu_has(isa tier) noexcept { return (detail::available_isas() & detail::isa_bit(tier)) != 0; }

constexpr isa isa_limit() noexcept { return isa::best; }

#else

/// Whether this CPU and its operating system can run kernels of this tier.
inline bool cpu_has(isa tier) noexcept { return (detail::available_isas() & detail::isa_bit(tier)) != 0; }

/// What `set_isa_limit` last set; at first `isa::best`.
inline isa isa_limit() noexcept { return static_cast<isa>(__atomic_load_n(&tenlay_isa_limit, __ATOMIC_RELAXED)); }

/// Keeps later choices of kernel, in the whole program, at or below `highest`. Operators that exist keep theirs.
/// Absent when the target is fixed, since only one kernel of each kind is linked.
/// @return A status: `errc::invalid_argument` for a tier of another architecture, which leaves the limit as it was.
inline detail::optional_status set_isa_limit(isa highest) noexcept {
  if (!detail::is_of_this_architecture(highest))
    return {status(errc::invalid_argument, "is not a tier of this architecture").about("the limit")};
  __atomic_store_n(&tenlay_isa_limit, static_cast<std::uint8_t>(highest), __ATOMIC_RELAXED);
  return {};
}

#endif

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
