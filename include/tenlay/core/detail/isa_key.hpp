// The linker keeps one copy of each inline function. If files built with different -m flags shared a symbol, a
// baseline file could end up calling the AVX2 copy, or a careful one the -ffast-math copy. So every function's symbol
// carries the flags of its file: free functions sit in `inline namespace TENLAY_ISA_KEY`, and member functions are
// marked TENLAY_KEYED. Types carry no key, so views and operators pass freely between such files.
#pragma once

#if defined(_MSC_VER) && __clang_major__ < 19
#error "tenlay: with Microsoft's tools, compile with clang-cl 19 or later"
#endif

// TENLAY_BIT(M) is 1 if the macro M is defined as 1, and 0 if it is not defined.
#define TENLAY_BIT(macro) TENLAY_BIT_PROBE(macro)
#define TENLAY_BIT_PROBE(value) TENLAY_BIT_EXPAND(TENLAY_BIT_COMMA_##value 1, 0, 0)
#define TENLAY_BIT_COMMA_1 0,
#define TENLAY_BIT_EXPAND(...) TENLAY_BIT_SECOND(__VA_ARGS__)
#define TENLAY_BIT_SECOND(first, second, ...) second

#define TENLAY_PASTE(a, b, c, d, e, f) TENLAY_PASTE_NOW(a, b, c, d, e, f)
#define TENLAY_PASTE_NOW(a, b, c, d, e, f) a##b##c##d##e##f
#define TENLAY_BITS(a, b, c, d, e, f) \
  TENLAY_PASTE(TENLAY_BIT(a), TENLAY_BIT(b), TENLAY_BIT(c), TENLAY_BIT(d), TENLAY_BIT(e), TENLAY_BIT(f))

// One digit for each extension that a compiler may use of its own accord.
#if defined(__x86_64__) || defined(__i386__)
#define TENLAY_ISA_BITS                                                                                 \
  TENLAY_PASTE(                                                                                         \
      isa_, TENLAY_BITS(__SSE2__, __SSE3__, __SSSE3__, __SSE4_1__, __SSE4_2__, __SSE4A__),              \
      TENLAY_BITS(__POPCNT__, __LZCNT__, __BMI__, __BMI2__, __MOVBE__, __APX_F__),                      \
      TENLAY_BITS(__AVX__, __AVX2__, __FMA__, __F16C__, __AVXVNNI__, __GFNI__),                         \
      TENLAY_BITS(__AVX512F__, __AVX512VL__, __AVX512BW__, __AVX512DQ__, __AVX512CD__, __AVX512VNNI__), \
      TENLAY_BITS(__AVX512VBMI__, __AVX512VBMI2__, __AVX512BF16__, __AVX512FP16__, __AVX512VPOPCNTDQ__, __AVX10_2__))
#elif defined(__aarch64__) || defined(__arm__)
#define TENLAY_ISA_BITS                                                                                       \
  TENLAY_PASTE(isa_,                                                                                          \
               TENLAY_BITS(__ARM_NEON, __ARM_FEATURE_DSP, __ARM_FEATURE_ATOMICS, __ARM_FEATURE_QRDMX,         \
                           __ARM_FEATURE_DOTPROD, __ARM_FEATURE_MATMUL_INT8),                                 \
               TENLAY_BITS(__ARM_FEATURE_FP16_VECTOR_ARITHMETIC, __ARM_FEATURE_BF16_VECTOR_ARITHMETIC,        \
                           __ARM_FEATURE_COMPLEX, __ARM_FEATURE_SHA3, __ARM_FEATURE_SVE, __ARM_FEATURE_SVE2), \
               , , )
#elif defined(__wasm_simd128__)
#define TENLAY_ISA_BITS isa_simd128_
#else
#define TENLAY_ISA_BITS isa_default_
#endif

#ifdef TENLAY_CHECK_BOUNDS
#define TENLAY_CHECKS_BOUNDS 1
#endif
#if !defined(TENLAY_NO_XSIMD) && __has_include(<xsimd/xsimd.hpp>)
#define TENLAY_SEES_XSIMD 1
#endif

// And one for each other flag or macro that changes what a function does.
#define TENLAY_ISA_KEY                                                                                   \
  TENLAY_PASTE(TENLAY_ISA_BITS,                                                                          \
               TENLAY_BITS(__FAST_MATH__, __FINITE_MATH_ONLY__, __ASSOCIATIVE_MATH__, __CHAR_UNSIGNED__, \
                           TENLAY_CHECKS_BOUNDS, TENLAY_SEES_XSIMD),                                     \
               , , , )

#define TENLAY_TEXT(tokens) TENLAY_TEXT_NOW(tokens)
#define TENLAY_TEXT_NOW(tokens) #tokens
#ifdef _MSC_VER  // Microsoft's symbols have no place for a tag, so each file keeps a copy of its own.
#define TENLAY_KEYED __attribute__((internal_linkage))
#else
#define TENLAY_KEYED __attribute__((abi_tag(TENLAY_TEXT(TENLAY_ISA_KEY))))
#endif
