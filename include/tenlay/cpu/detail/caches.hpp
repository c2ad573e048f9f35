// The size of cache that blocks are cut to fit.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/arithmetic.hpp"
#include "tenlay/cpu/isa.hpp"

namespace tenlay::detail {

/// Assumed where the CPU is not asked, or does not say.
inline constexpr index_t usual_l2_bytes = index_t{512} * 1024;

// Shared like `detected_isas`.
inline std::uint32_t detected_l2_bytes = 0;

inline namespace TENLAY_ISA_KEY {

#if TENLAY_X86 && !TENLAY_FIXED_TARGET

/// One core's, kept from 256 KiB to 2 MiB. The first answer stands, since a hybrid CPU's cores give different ones and
/// a size query must agree with the run that follows it.
inline index_t l2_bytes() noexcept {
  std::uint32_t bytes = __atomic_load_n(&detected_l2_bytes, __ATOMIC_RELAXED);
  if (bytes != 0) return bytes;
  constexpr std::uint32_t cache_leaf = 0x80000006;
  const std::uint32_t kib = cpuid(0x80000000).eax < cache_leaf ? 0 : cpuid(cache_leaf).ecx >> 16U;
  const std::uint32_t found = kib == 0 ? std::uint32_t{usual_l2_bytes} : 1024 * clamped(kib, 256U, 2048U);
  const bool first =
      __atomic_compare_exchange_n(&detected_l2_bytes, &bytes, found, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return first ? found : bytes;
}

#else

constexpr index_t l2_bytes() noexcept { return usual_l2_bytes; }

#endif

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
