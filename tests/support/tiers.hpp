// Runs a test on every row of the kernel tables: natively where this CPU can, and past AVX2 also emulated.
//
// The tests define the library's kernel lists themselves, so operators reach each row through their public calls.
#pragma once

#include <tenlay/kernels/conv_s8.hpp>
#include <tenlay/kernels/convert.hpp>
#include <tenlay/kernels/gemm_bf16.hpp>
#include <tenlay/kernels/transpose.hpp>

#include <functional>
#include <string>
#include <vector>

namespace testing {

struct kernel_rows {
  std::vector<tenlay::detail::transpose_kernel> transpose;
  std::vector<tenlay::detail::conv_kernel> conv;
  std::vector<tenlay::detail::gemm_kernel> gemm;
  std::vector<tenlay::detail::convert_kernel> convert;
};

/// The library's own tables.
kernel_rows shipped_rows();
/// The AVX-512 rows, compiled again over SIMDe.
kernel_rows emulated_rows();
/// The AVX-VNNI rows, compiled again over AVX2. Empty on a CPU without that.
std::vector<tenlay::detail::conv_kernel> emulated_avx_vnni_rows();

/// The rows of one instruction set, followed by the scalar ones for any kind that it lacks.
struct tier {
  std::string name;
  tenlay::isa isa;
  bool emulated;
  kernel_rows rows;
};

/// Those that can run here.
const std::vector<tier>& tiers();

enum class family { transpose, conv, gemm, convert };

/// Calls `body` once for each tier that has a row of this family, with operators choosing from that tier.
void for_each_tier(family kind, const std::function<void(const tier&)>& body);

}  // namespace testing
