#pragma once

#include "tenlay/kernels/elementwise/contract.hpp"
#include "tenlay/kernels/requantize/neon.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

#include "tenlay/kernels/elementwise/registers.inl"

#define TENLAY_TIER neon
#include "tenlay/kernels/elementwise/operators.inl"

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif
