#pragma once

#include "tenlay/core/detail/arithmetic.hpp"
#include "tenlay/kernels/copy/scalar.hpp"
#include "tenlay/simd/portable/vector.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

// xsimd::transpose breaks strict aliasing, and g++ -O2 gets wrong results from it. The shared zips do not.
#include "tenlay/kernels/copy/generic.inl"

template <int Bytes>
constexpr transpose_kernel transpose_row(std::string_view name) noexcept {
  return {name, isa::portable, Bytes, transpose<vector, Bytes>, copy_rows<vector>, nullptr};
}

inline constexpr transpose_kernel transpose_x8 = transpose_row<1>("transpose_x8_portable");
inline constexpr transpose_kernel transpose_x16 = transpose_row<2>("transpose_x16_portable");
inline constexpr transpose_kernel transpose_x32 = transpose_row<4>("transpose_x32_portable");
inline constexpr transpose_kernel transpose_x64 = transpose_row<8>("transpose_x64_portable");

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif
