// Asks this CPU, or its operating system, what it can do. With a fixed target, nothing is asked.
#pragma once

#include "tenlay/cpu/detail/features.hpp"

#if !TENLAY_FIXED_TARGET && defined(__APPLE__)
#include <sys/sysctl.h>
#elif !TENLAY_FIXED_TARGET && TENLAY_WITH_NEON && defined(__linux__)
#include <sys/auxv.h>
#elif !TENLAY_FIXED_TARGET && TENLAY_WITH_NEON && defined(_WIN32)
// As <windows.h> declares it. That header would bring its macros.
extern "C" __declspec(dllimport) int __stdcall IsProcessorFeaturePresent(unsigned long);
#endif

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

#if !TENLAY_FIXED_TARGET && defined(__APPLE__)

inline bool is_sysctl_set(const char* name) noexcept {
  int value = 0;
  std::size_t size = sizeof(value);
  return sysctlbyname(name, &value, &size, nullptr, 0) == 0 && value != 0;
}

#endif

#if !TENLAY_FIXED_TARGET && TENLAY_X86

// Not <cpuid.h>: clang's has no include guard before version 15, so it would break a user who includes it too.
inline cpuid_leaf cpuid(std::uint32_t leaf, std::uint32_t subleaf = 0) noexcept {
  cpuid_leaf out{};
  __asm__("cpuid" : "=a"(out.eax), "=b"(out.ebx), "=c"(out.ecx), "=d"(out.edx) : "a"(leaf), "c"(subleaf));
  return out;
}

inline std::uint32_t saved_register_state() noexcept {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
#ifdef __APPLE__
  char release[32] = {};
  std::size_t size = sizeof(release) - 1;
  sysctlbyname("kern.osrelease", release, &size, nullptr, 0);
  return state_saved_by_macos(low, is_sysctl_set, release);
#else
  return low;
#endif
}

#endif

inline std::uint32_t detect_features() noexcept {
#if !TENLAY_FIXED_TARGET && TENLAY_X86
  return x86_features(cpuid, saved_register_state);
#elif !TENLAY_FIXED_TARGET && TENLAY_WITH_NEON && defined(__linux__)
  return feature::neon | linux_arm_features(getauxval);
#elif !TENLAY_FIXED_TARGET && TENLAY_WITH_NEON && defined(__APPLE__)
  return compiled_features | apple_arm_features(is_sysctl_set);
#elif !TENLAY_FIXED_TARGET && TENLAY_WITH_NEON && defined(_WIN32)
  return compiled_features | windows_arm_features([](unsigned long id) { return IsProcessorFeaturePresent(id) != 0; });
#else
  return compiled_features;
#endif
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
