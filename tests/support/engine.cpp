// The engine, over lists of kernels that a test can exchange.
#include <tenlay/engine/all.hpp>

#include "tests/support/tiers.hpp"

namespace {

using testing::kernel_rows;

const kernel_rows& own_rows() {
  static const kernel_rows shipped = testing::shipped_rows();
  return shipped;
}

const kernel_rows* rows_in_use = &own_rows();  // Before main, so that no operator is seen to allocate.

template <class Kernel>
tenlay::detail::kernel_list<Kernel> list_in_use(std::vector<Kernel> kernel_rows::*family) {
  const std::vector<Kernel>& rows = (rows_in_use == nullptr ? own_rows() : *rows_in_use).*family;
  return {rows.data(), rows.size()};
}

}  // namespace

void testing::use_rows(const kernel_rows* rows) { rows_in_use = rows; }

namespace tenlay::detail {

kernel_list<transpose_kernel> transpose_kernels() noexcept { return list_in_use(&kernel_rows::transpose); }
kernel_list<transpose_kernel> byte_transpose_kernels() noexcept { return transpose_kernels(); }
kernel_list<conv_kernel> conv_kernels() noexcept { return list_in_use(&kernel_rows::conv); }
kernel_list<small_conv_kernel> small_conv_kernels() noexcept { return list_in_use(&kernel_rows::small_conv); }
kernel_list<convert_kernel> convert_kernels() noexcept { return list_in_use(&kernel_rows::convert); }
kernel_list<gemm_kernel> gemm_kernels() noexcept { return list_in_use(&kernel_rows::gemm); }
kernel_list<pool_kernel> pool_kernels() noexcept { return list_in_use(&kernel_rows::pool); }
kernel_list<map_kernel> map_kernels() noexcept { return list_in_use(&kernel_rows::map); }
kernel_list<dynamic_kernel> dynamic_kernels() noexcept { return list_in_use(&kernel_rows::dynamic); }
kernel_list<reduce_kernel> reduce_kernels() noexcept { return list_in_use(&kernel_rows::reduce); }
kernel_list<softmax_kernel> softmax_kernels() noexcept { return list_in_use(&kernel_rows::softmax); }
kernel_list<layer_norm_kernel> layer_norm_kernels() noexcept { return list_in_use(&kernel_rows::layer_norm); }
kernel_list<float_conv_kernel> float_conv_kernels() noexcept { return list_in_use(&kernel_rows::float_conv); }
kernel_list<float_fold_kernel> float_fold_kernels() noexcept { return list_in_use(&kernel_rows::float_fold); }
kernel_list<float_map_kernel> float_map_kernels() noexcept { return list_in_use(&kernel_rows::float_map); }
kernel_list<attention_kernel> attention_kernels() noexcept { return list_in_use(&kernel_rows::attention); }
kernel_list<resize_kernel> resize_kernels() noexcept { return list_in_use(&kernel_rows::resize); }

}  // namespace tenlay::detail
