// Runs a test on every row of the kernel tables: natively where this CPU can, and past AVX2 also emulated.
//
// The tests define the library's kernel lists themselves, so operators reach each row through their public calls.
#pragma once

#include <tenlay/kernels/attention/contract.hpp>
#include <tenlay/kernels/conv/contract.hpp>
#include <tenlay/kernels/convert/contract.hpp>
#include <tenlay/kernels/copy/contract.hpp>
#include <tenlay/kernels/dynamic_linear/contract.hpp>
#include <tenlay/kernels/elementwise/contract.hpp>
#include <tenlay/kernels/float_conv/contract.hpp>
#include <tenlay/kernels/float_fold/contract.hpp>
#include <tenlay/kernels/float_map/contract.hpp>
#include <tenlay/kernels/gemm/contract.hpp>
#include <tenlay/kernels/layer_norm/contract.hpp>
#include <tenlay/kernels/pool/contract.hpp>
#include <tenlay/kernels/reduce/contract.hpp>
#include <tenlay/kernels/resize/contract.hpp>
#include <tenlay/kernels/small_conv/contract.hpp>
#include <tenlay/kernels/softmax/contract.hpp>

#include <functional>
#include <string>
#include <vector>

namespace testing {

struct kernel_rows {
  std::vector<tenlay::detail::transpose_kernel> transpose;
  std::vector<tenlay::detail::conv_kernel> conv;
  std::vector<tenlay::detail::gemm_kernel> gemm;
  std::vector<tenlay::detail::convert_kernel> convert;
  std::vector<tenlay::detail::pool_kernel> pool;
  std::vector<tenlay::detail::map_kernel> map;
  std::vector<tenlay::detail::dynamic_kernel> dynamic;
  std::vector<tenlay::detail::reduce_kernel> reduce{};
  std::vector<tenlay::detail::softmax_kernel> softmax{};
  std::vector<tenlay::detail::layer_norm_kernel> layer_norm{};
  std::vector<tenlay::detail::resize_kernel> resize{};
  std::vector<tenlay::detail::float_conv_kernel> float_conv{};
  std::vector<tenlay::detail::float_fold_kernel> float_fold{};
  std::vector<tenlay::detail::float_map_kernel> float_map{};
  std::vector<tenlay::detail::attention_kernel> attention{};
  std::vector<tenlay::detail::small_conv_kernel> small_conv{};  // A small core has these in place of `conv`.
};

enum class family {
  transpose,
  conv,
  gemm,
  convert,
  pool,
  map,
  dynamic,
  reduce,
  softmax,
  layer_norm,
  resize,
  float_conv,
  float_fold,
  float_map,
  attention
};

/// Calls visit(family, pointer to that member of `kernel_rows`) for each.
template <class Visit>
void for_each_family(Visit visit) {
  visit(family::transpose, &kernel_rows::transpose);
  visit(family::conv, &kernel_rows::conv);
  visit(family::conv, &kernel_rows::small_conv);
  visit(family::gemm, &kernel_rows::gemm);
  visit(family::convert, &kernel_rows::convert);
  visit(family::pool, &kernel_rows::pool);
  visit(family::map, &kernel_rows::map);
  visit(family::dynamic, &kernel_rows::dynamic);
  visit(family::reduce, &kernel_rows::reduce);
  visit(family::softmax, &kernel_rows::softmax);
  visit(family::layer_norm, &kernel_rows::layer_norm);
  visit(family::resize, &kernel_rows::resize);
  visit(family::float_conv, &kernel_rows::float_conv);
  visit(family::float_fold, &kernel_rows::float_fold);
  visit(family::float_map, &kernel_rows::float_map);
  visit(family::attention, &kernel_rows::attention);
}

/// The library's own tables.
kernel_rows shipped_rows();
/// Has operators choose from these rows, or if null from the library's.
void use_rows(const kernel_rows* rows);
/// The AVX-512 rows, compiled again over SIMDe.
kernel_rows emulated_rows();
/// The AVX-VNNI rows, compiled again over AVX2. Empty on a CPU without that.
kernel_rows emulated_avx_vnni_rows();

/// The rows of one instruction set, followed by the scalar ones for any kind that it lacks.
struct tier {
  std::string name;
  tenlay::isa isa;
  bool emulated;
  kernel_rows rows;
};

/// Those that can run here. Their rows are `watched`.
const std::vector<tier>& tiers();

/// Calls `body` once for each tier that has a row of this family, with operators choosing from that tier.
void for_each_tier(family kind, const std::function<void(const tier&)>& body);

}  // namespace testing
