// Build-time settings. docs/configuration.md describes each.
#pragma once

#include <cstddef>

#include "tenlay/core/detail/isa_key.hpp"

#define TENLAY_VERSION_MAJOR 0
#define TENLAY_VERSION_MINOR 2
#define TENLAY_VERSION_PATCH 0

#ifndef TENLAY_MAX_RANK
/// From 4 to 16. Define it lower to save stack.
#define TENLAY_MAX_RANK 16
#endif

#if defined(__x86_64__)
#define TENLAY_X86 1
#else
#define TENLAY_X86 0
#endif

#if defined(__aarch64__) && defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
#define TENLAY_WITH_NEON 1
#else
#define TENLAY_WITH_NEON 0
#endif

#ifndef TENLAY_SMALL_CORE
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define TENLAY_SMALL_CORE 1
#else
/// 1 by default on Cortex-M. A small core has no cache to block for and little RAM: operators keep no large buffer, on
/// the stack or in scratch.
#define TENLAY_SMALL_CORE 0
#endif
#endif

#if TENLAY_SMALL_CORE && defined(__ARM_FEATURE_SIMD32) && !defined(__ARM_BIG_ENDIAN)
#define TENLAY_WITH_DSP 1
#else
#define TENLAY_WITH_DSP 0
#endif

#if TENLAY_WITH_DSP && defined(__ARM_FP)
#define TENLAY_WITH_DSP_FLOATS 1
#else
#define TENLAY_WITH_DSP_FLOATS 0
#endif

#if TENLAY_WITH_DSP && defined(__ARM_FEATURE_MVE)
#define TENLAY_WITH_MVE 1
#define TENLAY_WITH_MVE_FLOATS (__ARM_FEATURE_MVE >= 3)
#else
#define TENLAY_WITH_MVE 0
#define TENLAY_WITH_MVE_FLOATS 0
#endif

#ifndef TENLAY_FIXED_TARGET
#if defined(__x86_64__) || defined(__aarch64__)
/// 1 by default except on x86-64 and AArch64. With a fixed target, kernels are chosen from the compiler's flags and the
/// CPU is never asked.
#define TENLAY_FIXED_TARGET 0
#else
#define TENLAY_FIXED_TARGET 1
#endif
#endif

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#define TENLAY_FINITE_MATH 1
#else
#define TENLAY_FINITE_MATH 0
#endif

// An entry is a function behind which lie kernels. TENLAY_SEPARATE_KERNELS moves all entries into the one file that
// includes tenlay/compile_kernels.hpp.
#ifdef TENLAY_SEPARATE_KERNELS
#define TENLAY_ENTRY
#else
#define TENLAY_ENTRY TENLAY_KEYED inline
#endif

// Marks the size queries, which are constant expressions when the kernel is known while compiling.
#if TENLAY_FIXED_TARGET && !defined(TENLAY_SEPARATE_KERNELS)
#define TENLAY_TARGET_CONSTEXPR constexpr
#else
#define TENLAY_TARGET_CONSTEXPR
#endif

#ifdef _MSC_VER
#define TENLAY_NO_UNIQUE_ADDRESS [[msvc::no_unique_address]]
#else
#define TENLAY_NO_UNIQUE_ADDRESS [[no_unique_address]]
#endif

#define TENLAY_NOINLINE __attribute__((noinline))
// Compiled for size, and kept out of the way of its callers.
#define TENLAY_SELDOM __attribute__((cold, noinline))
// For checks with many callers. A small core keeps one copy of each, and compiles a compact one for size.
#if TENLAY_SMALL_CORE
#define TENLAY_ONE_COPY TENLAY_NOINLINE
#define TENLAY_COMPACT TENLAY_SELDOM
#else
#define TENLAY_ONE_COPY
#define TENLAY_COMPACT
#endif
// A hot loop that is a function of its own, with every lambda in it inlined.
#define TENLAY_LEAF __attribute__((noinline, flatten))
// A function that is all assembly, for a loop that takes every register of a Cortex-M.
#define TENLAY_NAKED __attribute__((naked, noinline)) inline

#define TENLAY_PRAGMA(text) _Pragma(#text)
#if defined(__clang__)
// With UBSan's checks in them, unrolled and inlined kernels take clang many minutes.
#if __has_feature(undefined_behavior_sanitizer)
#define TENLAY_UNROLL_BY(count)
#define TENLAY_ALWAYS_INLINE inline
#endif
#endif
#ifndef TENLAY_UNROLL_BY
#define TENLAY_UNROLL_BY(count) TENLAY_PRAGMA(GCC unroll count)
#define TENLAY_ALWAYS_INLINE __attribute__((always_inline)) inline
#endif
// A loop over an array of registers must be unrolled whole, or g++ keeps the array in memory.
#define TENLAY_UNROLL TENLAY_UNROLL_BY(64)

#ifdef TENLAY_STRIP_MESSAGES
#define TENLAY_STRIPS_MESSAGES 1
#endif

// These settings change what types hold. Where one is set, the whole of `tenlay` moves into a namespace that is named
// for them, which later `namespace tenlay` blocks reopen. So files that differ in them each have a library of their
// own, and do not link if they pass its types to each other.
#if TENLAY_MAX_RANK != 16 || TENLAY_SMALL_CORE || TENLAY_FIXED_TARGET || defined(TENLAY_STRIPS_MESSAGES)
#define TENLAY_SETTINGS_KEY                                                                                     \
  TENLAY_PASTE(tenlay_rank, TENLAY_MAX_RANK, _, TENLAY_BIT(TENLAY_SMALL_CORE), TENLAY_BIT(TENLAY_FIXED_TARGET), \
               TENLAY_BIT(TENLAY_STRIPS_MESSAGES))
#ifdef __clang__  // It would leave the outer namespace out of the symbols, so there the library's own is renamed.
#define tenlay TENLAY_SETTINGS_KEY  // NOLINT(readability-identifier-naming)
#else
inline namespace TENLAY_SETTINGS_KEY {
namespace tenlay {}
}  // namespace TENLAY_SETTINGS_KEY
#endif
#endif

namespace tenlay {

/// Sizes, strides and indices. Signed, because strides may be negative.
using index_t = std::ptrdiff_t;

/// The most axes that `dims` and `any_view` hold.
inline constexpr int max_rank = TENLAY_MAX_RANK;
static_assert(max_rank >= 4 && max_rank <= 16, "tenlay: TENLAY_MAX_RANK must be from 4 to 16");

namespace detail {
inline constexpr bool small_core = TENLAY_SMALL_CORE != 0;
}  // namespace detail

}  // namespace tenlay
