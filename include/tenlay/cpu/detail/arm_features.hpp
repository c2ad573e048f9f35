// Asks the operating system what an AArch64 CPU has.
#pragma once

#include "tenlay/core/config.hpp"

#if TENLAY_WITH_NEON && !TENLAY_FIXED_TARGET
#if defined(__linux__)
#include <sys/auxv.h>
#elif defined(__APPLE__)
#include <sys/sysctl.h>
#endif
#endif

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

struct arm_features {
  bool dotprod, i8mm, bf16;
};

/// What the compiler's flags promise.
inline constexpr arm_features compiled_arm_features{TENLAY_BIT(__ARM_FEATURE_DOTPROD) == 1,
                                                    TENLAY_BIT(__ARM_FEATURE_MATMUL_INT8) == 1,
                                                    TENLAY_BIT(__ARM_FEATURE_BF16_VECTOR_ARITHMETIC) == 1};

#if TENLAY_WITH_NEON && !TENLAY_FIXED_TARGET

inline arm_features detect_arm_features() noexcept {
#if defined(__linux__)  // Android too. Older C libraries lack these constants' names.
  constexpr unsigned long hwcap = 16;
  constexpr unsigned long hwcap2 = 26;
  const auto has = [](unsigned long word, unsigned bit) { return (getauxval(word) >> bit & 1U) != 0; };
  return {has(hwcap, 20), has(hwcap2, 13), has(hwcap2, 14)};
#elif defined(__APPLE__)
  const auto has = [](const char* name) {
    int value = 0;
    std::size_t size = sizeof(value);
    return sysctlbyname(name, &value, &size, nullptr, 0) == 0 && value != 0;
  };
  return {compiled_arm_features.dotprod || has("hw.optional.arm.FEAT_DotProd"), has("hw.optional.arm.FEAT_I8MM"),
          has("hw.optional.arm.FEAT_BF16")};
#else
  return compiled_arm_features;
#endif
}

#endif

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
