#include "tenlay/kernels/elementwise/registers.inl"

#define TENLAY_TIER avx512
#include "tenlay/kernels/elementwise/operators.inl"
