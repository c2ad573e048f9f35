// In header-only form the library's lists have symbols of their own, which leaves the plain ones to tiers.cpp.
#undef TENLAY_SEPARATE_KERNELS
#include <tenlay/kernels/add_s8_table.hpp>
#include <tenlay/kernels/conv_s8_table.hpp>
#include <tenlay/kernels/convert_table.hpp>
#include <tenlay/kernels/dynamic_linear_table.hpp>
#include <tenlay/kernels/gemm_bf16_table.hpp>
#include <tenlay/kernels/pool_s8_table.hpp>
#include <tenlay/kernels/transpose_table.hpp>

#include "tests/support/tiers.hpp"

testing::kernel_rows testing::shipped_rows() {
  const auto rows = [](auto list) { return std::vector(list.begin(), list.end()); };
  return {rows(tenlay::detail::transpose_kernels()), rows(tenlay::detail::conv_kernels()),
          rows(tenlay::detail::gemm_kernels()),      rows(tenlay::detail::convert_kernels()),
          rows(tenlay::detail::pool_kernels()),      rows(tenlay::detail::add_kernels()),
          rows(tenlay::detail::dynamic_kernels())};
}
