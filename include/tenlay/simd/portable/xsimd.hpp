// The only place that includes xsimd. Without version 14 or later, or with TENLAY_NO_XSIMD, there is no portable tier.
#pragma once

#include "tenlay/core/config.hpp"

#if defined(TENLAY_SEES_XSIMD) && (defined(__SSE2__) || defined(__ARM_NEON) || defined(__wasm_simd128__))

// xsimd uses these names, and is not clean under every warning that tenlay is.
#pragma push_macro("min")
#undef min
#pragma push_macro("max")
#undef max
#pragma push_macro("abs")
#undef abs
#pragma push_macro("round")
#undef round
#pragma push_macro("small")
#undef small
#pragma push_macro("F")
#undef F
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wdouble-promotion"
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wunused-local-typedefs"

#include <xsimd/config/xsimd_config.hpp>
#if XSIMD_VERSION_MAJOR >= 14
#include <xsimd/xsimd.hpp>
#define TENLAY_WITH_PORTABLE 1
#endif

#pragma GCC diagnostic pop
#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("abs")
#pragma pop_macro("round")
#pragma pop_macro("small")
#pragma pop_macro("F")

#endif

#ifndef TENLAY_WITH_PORTABLE
#define TENLAY_WITH_PORTABLE 0
#endif
