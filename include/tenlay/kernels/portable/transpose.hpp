#pragma once

#include "tenlay/core/arithmetic.hpp"
#include "tenlay/kernels/portable/vector.hpp"
#include "tenlay/kernels/scalar/transpose.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

// xsimd::transpose breaks strict aliasing, and g++ -O2 gets wrong results from it. The shared zips do not.
#include "tenlay/kernels/generic/transpose.inl"

inline constexpr transpose_kernel transpose_x8{"transpose_x8_portable", isa::portable, 1, transpose<vector, 1>};
inline constexpr transpose_kernel transpose_x16{"transpose_x16_portable", isa::portable, 2, transpose<vector, 2>};
inline constexpr transpose_kernel transpose_x32{"transpose_x32_portable", isa::portable, 4, transpose<vector, 4>};
inline constexpr transpose_kernel transpose_x64{"transpose_x64_portable", isa::portable, 8, transpose<vector, 8>};

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif
