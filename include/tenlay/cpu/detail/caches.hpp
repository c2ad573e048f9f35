// The size of cache that blocks are cut to fit, and whose design it is.
#pragma once

#include <cstdint>

#include "tenlay/core/detail/arithmetic.hpp"
#include "tenlay/cpu/isa.hpp"

namespace tenlay::detail {

/// Assumed where the CPU is not asked, or does not say.
inline constexpr index_t usual_l2_bytes = index_t{512} * 1024;

// Shared like `detected_isas`.
inline std::uint32_t detected_l2_bytes = 0;
inline std::uint32_t detected_vendor = 0;

inline namespace TENLAY_ISA_KEY {

#if TENLAY_X86 && !TENLAY_FIXED_TARGET

/// 0 if the CPU does not say. Intel's list of caches comes first, since a Skylake Xeon's summary gives a quarter of it.
inline std::uint32_t reported_l2_kib() noexcept {
  constexpr std::uint32_t list_leaf = 4;
  for (std::uint32_t index = 0; index < 4 && cpuid(0).eax >= list_leaf; ++index) {
    const cpuid_leaf cache = cpuid(list_leaf, index);
    if ((cache.eax >> 5U & 7U) != 2) continue;
    const std::uint32_t set_bytes =
        ((cache.ebx >> 22U) + 1) * ((cache.ebx >> 12U & 1023U) + 1) * ((cache.ebx & 4095U) + 1);
    return set_bytes * (cache.ecx + 1) / 1024;
  }
  constexpr std::uint32_t summary_leaf = 0x80000006;
  return cpuid(0x80000000).eax < summary_leaf ? 0 : cpuid(summary_leaf).ecx >> 16U;
}

/// One core's, kept from 256 KiB to 2 MiB. The first answer stands, since a hybrid CPU's cores give different ones and
/// a size query must agree with the run that follows it.
inline index_t l2_bytes() noexcept {
  std::uint32_t bytes = __atomic_load_n(&detected_l2_bytes, __ATOMIC_RELAXED);
  if (bytes != 0) return bytes;
  const std::uint32_t kib = reported_l2_kib();
  const std::uint32_t found = kib == 0 ? std::uint32_t{usual_l2_bytes} : 1024 * clamped(kib, 256U, 2048U);
  const bool first =
      __atomic_compare_exchange_n(&detected_l2_bytes, &bytes, found, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return first ? found : bytes;
}

inline bool is_zen() noexcept {
  constexpr std::uint32_t amd = 0x68747541;  // "Auth"
  std::uint32_t vendor = __atomic_load_n(&detected_vendor, __ATOMIC_RELAXED);
  if (vendor == 0) __atomic_store_n(&detected_vendor, vendor = cpuid(0).ebx, __ATOMIC_RELAXED);
  return vendor == amd;
}

#else

constexpr bool is_zen() noexcept { return false; }

constexpr index_t l2_bytes() noexcept { return usual_l2_bytes; }

#endif

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
