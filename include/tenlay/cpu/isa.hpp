// Which instruction sets this CPU has, and which of them kernels may use.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/status.hpp"
#include "tenlay/cpu/detail/detect.hpp"

// Which x86 tiers are compiled: all of them, unless the target is fixed and the compiler's flags lack one.
#define TENLAY_WITH_AVX2 \
  (TENLAY_X86 && (!TENLAY_FIXED_TARGET || (TENLAY_BIT(__AVX2__) && TENLAY_BIT(__FMA__) && TENLAY_BIT(__F16C__))))
#define TENLAY_WITH_AVX512 \
  (TENLAY_WITH_AVX2 &&     \
   (!TENLAY_FIXED_TARGET || (TENLAY_BIT(__AVX512BW__) && TENLAY_BIT(__AVX512VL__) && TENLAY_BIT(__AVX512DQ__))))

// Outside the namespace, so that they are the whole program's whatever each file's settings.
inline std::uint8_t tenlay_isa_limit = 31;  // `isa::best`
inline std::uint32_t tenlay_tiers_within_limit = UINT32_MAX;

namespace tenlay {

/// Tiers of kernels.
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

enum class architecture : std::uint8_t { any, x86, aarch64, cortex_m };

struct tier_row {
  isa tier;
  std::string_view name;
  architecture of;
  std::uint32_t needs;          // Features.
  std::uint32_t slowed_by = 0;  // With one of these features, a lower tier is faster.
};

/// A limit allows its own row, and the earlier ones of the architecture.
inline constexpr tier_row tier_table[] = {
    {isa::scalar, "scalar", architecture::any, 0},
    {isa::portable, "portable", architecture::any, 0},
    {isa::avx2, "avx2", architecture::x86, feature::avx2},
    {isa::avx_vnni, "avx_vnni", architecture::x86, feature::avx2 | feature::avx_vnni},
    {isa::avx512, "avx512", architecture::x86, feature::avx2 | feature::avx512},
    {isa::avx512_vnni, "avx512_vnni", architecture::x86, feature::avx2 | feature::avx512 | feature::avx512_vnni},
    {isa::avx512_bf16, "avx512_bf16", architecture::x86, feature::avx2 | feature::avx512 | feature::avx512_bf16,
     feature::slow_bf16},
    {isa::neon, "neon", architecture::aarch64, feature::neon},
    {isa::neon_dotprod, "neon_dotprod", architecture::aarch64, feature::neon | feature::dotprod},
    {isa::neon_i8mm, "neon_i8mm", architecture::aarch64, feature::neon | feature::i8mm},
    {isa::neon_bf16, "neon_bf16", architecture::aarch64, feature::neon | feature::neon_bf16},
    {isa::dsp, "dsp", architecture::cortex_m, feature::dsp},
    {isa::mve, "mve", architecture::cortex_m, feature::mve},
};

// Sets of tiers, or 0 until they are detected. They are outside the keyed namespace, so that a program's files share
// them, and are accessed atomically.
inline std::uint32_t runnable_tiers = 0;
inline std::uint32_t worthwhile_tiers = 0;

/// A status that the caller may leave unread.
struct optional_status : status {};

inline namespace TENLAY_ISA_KEY {

inline constexpr architecture this_architecture = TENLAY_X86 == 1         ? architecture::x86
                                                  : TENLAY_WITH_NEON == 1 ? architecture::aarch64
                                                  : TENLAY_WITH_DSP == 1  ? architecture::cortex_m
                                                                          : architecture::any;

constexpr std::uint32_t isa_bit(isa tier) noexcept {
  return tier <= isa::best ? std::uint32_t{1} << static_cast<unsigned>(tier) : 0;
}

/// Those that run with these features, less the slow ones if they must be `worthwhile`.
constexpr std::uint32_t tiers_for(std::uint32_t features, bool worthwhile) noexcept {
  std::uint32_t tiers = 0;
  for (const tier_row& row : tier_table) {
    const bool runs = (features & row.needs) == row.needs;
    tiers |= only_if(runs && !(worthwhile && (features & row.slowed_by) != 0), isa_bit(row.tier));
  }
  return tiers;
}

/// Those that a limit allows. None for a limit of another architecture.
constexpr std::uint32_t tiers_up_to(isa limit) noexcept {
  std::uint32_t tiers = 0;
  for (const tier_row& row : tier_table) {
    if (row.of != architecture::any && row.of != this_architecture) continue;
    tiers |= isa_bit(row.tier);
    if (row.tier == limit) return tiers;
  }
  return only_if(limit == isa::best, tiers);
}

/// Whether some CPU that runs this program could have the tier. This one need not.
constexpr bool is_of_this_architecture(isa tier) noexcept { return tiers_up_to(tier) != 0; }

#if TENLAY_FIXED_TARGET

/// Those that kernels are chosen from.
constexpr std::uint32_t allowed_tiers() noexcept { return tiers_for(compiled_features, true); }

#else

/// Needs no guarded static: threads that race here store the same value.
inline std::uint32_t detected_tiers(std::uint32_t& kept, bool worthwhile) noexcept {
  std::uint32_t tiers = __atomic_load_n(&kept, __ATOMIC_RELAXED);
  if (tiers == 0) {
    tiers = tiers_for(detect_features(), worthwhile);
    __atomic_store_n(&kept, tiers, __ATOMIC_RELAXED);
  }
  return tiers;
}

/// Those that kernels are chosen from.
inline std::uint32_t allowed_tiers() noexcept {
  return detected_tiers(worthwhile_tiers, true) & __atomic_load_n(&tenlay_tiers_within_limit, __ATOMIC_RELAXED);
}

#endif

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

constexpr std::string_view name_of(isa tier) noexcept {
  for (const detail::tier_row& row : detail::tier_table) {
    if (row.tier == tier) return row.name;
  }
  return tier == isa::best ? "best" : "unknown";
}

#if TENLAY_FIXED_TARGET

/// Whether the compiler's flags allow kernels of this tier.
constexpr bool cpu_has(isa tier) noexcept {
  return (detail::tiers_for(detail::compiled_features, false) & detail::isa_bit(tier)) != 0;
}

constexpr isa isa_limit() noexcept { return isa::best; }

#else

/// Whether this CPU and its operating system can run kernels of this tier.
inline bool cpu_has(isa tier) noexcept {
  return (detail::detected_tiers(detail::runnable_tiers, false) & detail::isa_bit(tier)) != 0;
}

/// What `set_isa_limit` last set; at first `isa::best`.
inline isa isa_limit() noexcept { return static_cast<isa>(__atomic_load_n(&tenlay_isa_limit, __ATOMIC_RELAXED)); }

/// Keeps later choices of kernel, in the whole program, at or below `highest`. Operators that exist keep theirs.
/// Absent when the target is fixed, since only one kernel of each kind is linked.
/// @return A status: `errc::invalid_argument` for a tier of another architecture, which leaves the limit as it was.
inline detail::optional_status set_isa_limit(isa highest) noexcept {
  if (!detail::is_of_this_architecture(highest))
    return {status(errc::invalid_argument, "is not a tier of this architecture").about("the limit")};
  __atomic_store_n(&tenlay_isa_limit, static_cast<std::uint8_t>(highest), __ATOMIC_RELAXED);
  __atomic_store_n(&tenlay_tiers_within_limit, detail::tiers_up_to(highest), __ATOMIC_RELAXED);
  return {};
}

#endif

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
