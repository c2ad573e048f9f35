// In header-only form the library's lists have symbols of their own, which leaves the plain ones to engine.cpp.
#undef TENLAY_SEPARATE_KERNELS
#include <tenlay/kernels/attention/table.hpp>
#include <tenlay/kernels/convert/table.hpp>
#include <tenlay/kernels/copy/table.hpp>
#include <tenlay/kernels/dynamic_linear/table.hpp>
#include <tenlay/kernels/elementwise/table.hpp>
#include <tenlay/kernels/float_conv/table.hpp>
#include <tenlay/kernels/float_fold/table.hpp>
#include <tenlay/kernels/float_map/table.hpp>
#include <tenlay/kernels/gemm/table.hpp>
#include <tenlay/kernels/layer_norm/table.hpp>
#include <tenlay/kernels/pool/table.hpp>
#include <tenlay/kernels/reduce/table.hpp>
#include <tenlay/kernels/resize/table.hpp>
#include <tenlay/kernels/softmax/table.hpp>

#if TENLAY_SMALL_CORE
#include <tenlay/kernels/small_conv/table.hpp>
#else
#include <tenlay/kernels/conv/table.hpp>
#endif

#include "tests/support/tiers.hpp"

testing::kernel_rows testing::shipped_rows() {
  using namespace tenlay::detail;
  const auto rows = [](auto list) { return std::vector(list.begin(), list.end()); };
  kernel_rows all{rows(transpose_kernels()),  {},
                  rows(gemm_kernels()),       rows(convert_kernels()),
                  rows(pool_kernels()),       rows(map_kernels()),
                  rows(dynamic_kernels()),    rows(reduce_kernels()),
                  rows(softmax_kernels()),    rows(layer_norm_kernels()),
                  rows(resize_kernels()),     rows(float_conv_kernels()),
                  rows(float_fold_kernels()), rows(float_map_kernels()),
                  rows(attention_kernels())};
#if TENLAY_SMALL_CORE
  all.small_conv = rows(small_conv_kernels());
#else
  all.conv = rows(conv_kernels());
#endif
  return all;
}
