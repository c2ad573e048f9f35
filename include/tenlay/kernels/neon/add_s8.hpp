#pragma once

#include "tenlay/kernels/add_s8.hpp"
#include "tenlay/kernels/neon/requantize.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

#include "tenlay/kernels/generic/add_s8.inl"

inline constexpr add_kernel add_s8{"add_s8_neon", isa::neon, add_kind::s8, add};

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif
