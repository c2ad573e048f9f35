#include "tenlay/kernels/generic/add_s8.inl"

inline constexpr add_kernel add_s8{"add_s8_avx512", isa::avx512, add_kind::s8, add};
