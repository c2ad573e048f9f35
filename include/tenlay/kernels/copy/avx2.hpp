#pragma once

#include "tenlay/kernels/copy/scalar.hpp"
#include "tenlay/simd/avx2/vector.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

#include "tenlay/kernels/copy/generic.inl"
// This needs the first.
#include "tenlay/kernels/copy/triples.inl"

template <int Bytes>
inline constexpr transpose_fn* transpose_any_size = transpose<vector, Bytes, transpose<half_vector, Bytes>>;

template <int Bytes>
constexpr transpose_kernel transpose_row(std::string_view name) noexcept {
  return {name, isa::avx2, Bytes, transpose_any_size<Bytes>, copy_rows<vector>, stream_rows<vector>};
}

inline constexpr transpose_kernel transpose_x8 = transpose_row<1>("transpose_x8_avx2");
inline constexpr transpose_kernel transpose_x16 = transpose_row<2>("transpose_x16_avx2");
inline constexpr transpose_kernel transpose_x32 = transpose_row<4>("transpose_x32_avx2");
inline constexpr transpose_kernel transpose_x64 = transpose_row<8>("transpose_x64_avx2");
inline constexpr transpose_kernel transpose_x24{"transpose_x24_avx2",         isa::avx2,         3,
                                                transpose_triples<vector, 3>, copy_rows<vector>, nullptr};
inline constexpr transpose_kernel transpose_x48{"transpose_x48_avx2",         isa::avx2,         6,
                                                transpose_triples<vector, 6>, copy_rows<vector>, nullptr};

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif
