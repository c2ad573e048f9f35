// `narrower<Bytes>` takes what is smaller than one tile.

#include "tenlay/kernels/copy/generic.inl"

template <int Bytes>
constexpr transpose_kernel transpose_row(std::string_view name) noexcept {
  return {name, isa::avx512, Bytes, transpose<vector, Bytes, narrower<Bytes>>, copy_rows<vector>, stream_rows<vector>};
}

inline constexpr transpose_kernel transpose_x8 = transpose_row<1>("transpose_x8_avx512");
inline constexpr transpose_kernel transpose_x16 = transpose_row<2>("transpose_x16_avx512");
inline constexpr transpose_kernel transpose_x32 = transpose_row<4>("transpose_x32_avx512");
inline constexpr transpose_kernel transpose_x64 = transpose_row<8>("transpose_x64_avx512");
