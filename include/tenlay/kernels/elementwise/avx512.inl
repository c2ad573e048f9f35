#include "tenlay/kernels/elementwise/registers.inl"
#include "tenlay/kernels/elementwise/shuffled_table.inl"

#define TENLAY_TIER avx512
#include "tenlay/kernels/elementwise/operators.inl"
// This needs those.
#include "tenlay/kernels/elementwise/estimated_sum.inl"
