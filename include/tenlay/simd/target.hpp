// Target regions: functions between TENLAY_TARGET_BEGIN and TENLAY_TARGET_END may use the listed extensions, whatever
// the compiler's flags. Include every header that has a guard before opening one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tenlay/core/detail/floats.hpp"
#include "tenlay/cpu/isa.hpp"

#if TENLAY_WITH_AVX2
#include <immintrin.h>
#elif TENLAY_WITH_NEON
#include <arm_neon.h>
#elif TENLAY_WITH_MVE
#include <arm_mve.h>
#endif

#ifdef _MSC_VER
// Before C++20, clang-cl parses templates at the end of the file, where their lambdas would be outside the region.
namespace tenlay::detail::parsing_probe {
char seen(long);
template <class T>
void check() {
  static_assert(sizeof(seen(0)) == 1, "tenlay: compile with -fno-delayed-template-parsing, or as C++20");
}
int seen(int);
inline void run_check() { check<int>(); }
}  // namespace tenlay::detail::parsing_probe
#endif

#ifdef __clang__
#define TENLAY_TARGET_BEGIN(features) \
  TENLAY_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define TENLAY_TARGET_END TENLAY_PRAGMA(clang attribute pop)
#else
// g++ 12 takes the deliberately undefined registers inside its own AVX-512 intrinsics for a mistake.
#define TENLAY_TARGET_BEGIN(features)                     \
  TENLAY_PRAGMA(GCC push_options)                         \
  TENLAY_PRAGMA(GCC target(features))                     \
  TENLAY_PRAGMA(GCC diagnostic push)                      \
  TENLAY_PRAGMA(GCC diagnostic ignored "-Wuninitialized") \
  TENLAY_PRAGMA(GCC diagnostic ignored "-Wmaybe-uninitialized")
#define TENLAY_TARGET_END TENLAY_PRAGMA(GCC diagnostic pop) TENLAY_PRAGMA(GCC pop_options)
#endif

// Makes the compiler finish a vector here. Left alone, g++ starts all of a tile's multiplies first, and spills the
// sums.
#if defined(__SSE2__)
#define TENLAY_SETTLE(vector) __asm__ volatile("" : "+v"(vector))
#elif defined(__wasm__)  // The engine allocates its registers.
#define TENLAY_SETTLE(vector) static_cast<void>(vector)
#else
#define TENLAY_SETTLE(vector) __asm__ volatile("" : "+w"(vector))
#endif

#define TENLAY_AVX2 "avx2,fma,f16c"
#define TENLAY_AVX_VNNI "avx2,fma,f16c,avxvnni"
#define TENLAY_AVX512 "avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl"
#define TENLAY_AVX512_VNNI "avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni"
#define TENLAY_AVX512_BF16 "avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl,avx512bf16"

// g++ adds these extensions only to Armv8.2 or later, and a region must keep all that the compiler's flags allow.
#if defined(__clang__)
#define TENLAY_NEON_WITH(extension) extension
#elif defined(__ARM_FEATURE_DOTPROD) || defined(__ARM_FEATURE_JCVT) || defined(__ARM_FEATURE_FP16_SCALAR_ARITHMETIC)
#define TENLAY_NEON_WITH(extension) "+" extension
#elif defined(__ARM_FEATURE_CRYPTO)
#define TENLAY_NEON_WITH(extension) "arch=armv8.2-a+crypto+" extension
#else
#define TENLAY_NEON_WITH(extension) "arch=armv8.2-a+" extension
#endif
