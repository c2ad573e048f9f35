// `narrower<Bytes>` takes what is smaller than one tile.

#include "tenlay/kernels/generic/transpose.inl"

inline constexpr transpose_kernel transpose_x8{"transpose_x8_avx512", isa::avx512, 1,
                                               transpose<vector, 1, narrower<1>>};
inline constexpr transpose_kernel transpose_x16{"transpose_x16_avx512", isa::avx512, 2,
                                                transpose<vector, 2, narrower<2>>};
inline constexpr transpose_kernel transpose_x32{"transpose_x32_avx512", isa::avx512, 4,
                                                transpose<vector, 4, narrower<4>>};
inline constexpr transpose_kernel transpose_x64{"transpose_x64_avx512", isa::avx512, 8,
                                                transpose<vector, 8, narrower<8>>};
