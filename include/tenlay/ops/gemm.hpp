#pragma once

#include <string_view>

#include "tenlay/core/memory.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/ops/detail/gemm.hpp"

namespace tenlay {
namespace detail {
inline namespace TENLAY_ISA_KEY {

struct gemm_plan {
  gemm_weights weights;
  gemm_blocking blocking;
};

inline result<gemm_plan> plan_gemm(const any_const_view& a, const any_const_view& b, const any_view& c,
                                   const executor& threads) noexcept {
  TENLAY_TRY(check_tensor(a, dtype::bf16, 2).about("a"));
  TENLAY_TRY(check_tensor(b, dtype::bf16, 2).about("b"));
  TENLAY_TRY(check_size(0, b.size(0), a.size(1)).about("b"));
  TENLAY_TRY(check_product(c, a.size(0), b.size(1)).about("c"));
  const result<gemm_weights> weights = lay_out_gemm(b.size(0), b.size(1));
  TENLAY_TRY(weights.status().about("b"));
  const result<gemm_blocking> blocking = block_gemm(*weights, a.size(0), true, threads.concurrency());
  TENLAY_TRY(blocking.status());
  return gemm_plan{*weights, *blocking};
}

template <class Memory>
status gemm_in(const any_const_view& a, const any_const_view& b, const any_const_view& bias, const any_view& c,
               Memory memory, const executor& threads) noexcept {
  const result<gemm_plan> plan = plan_gemm(a, b, c, threads);
  TENLAY_TRY(plan.status());
  TENLAY_TRY(check_bias(bias, dtype::f32, c.size(1)));
  buffer working;
  TENLAY_TRY(working.acquire(memory, plan->blocking.scratch_bytes));
  TENLAY_TRY(check_outside(c, working).about("c"));
  for (const any_const_view* input : {&a, &b, &bias}) {
    TENLAY_TRY(check_separate(*input, c).about("c"));
    TENLAY_TRY(check_outside(*input, working).about("input"));
  }
  const gemm_operands operands{matrix_of(a), matrix_of(b), matrix_of(bias), nullptr, matrix_of(c), c.dtype()};
  run_gemm(plan->weights, plan->blocking, operands, working.aligned(), threads);
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// How much `scratch` a `gemm` with these views and threads needs. 0 if it would refuse the shapes.
inline std::size_t gemm_scratch_bytes(const any_const_view& a, const any_const_view& b, const any_view& c,
                                      const executor& threads = {}) noexcept {
  return detail::plan_gemm(a, b, c, threads)->blocking.scratch_bytes;
}

/// c = a * b + bias, summed in fp32 and narrowed at most once. Never allocates, and on failure writes nothing.
///
/// `a` and `b` are bf16 of sizes m,k and k,n; `c` is f32 or bf16 of sizes m,n; each in any layout. `bias` is f32 of
/// size n, or `no_bias`. Every call packs `b` again: where it is constant, `linear_bf16` is faster.
inline status gemm(const any_const_view& a, const any_const_view& b, const any_const_view& bias, const any_view& c,
                   scratch memory, const executor& threads = {}) noexcept {
  return detail::gemm_in(a, b, bias, c, memory, threads);
}

/// The same, with scratch that it allocates for the call.
inline status gemm(const any_const_view& a, const any_const_view& b, const any_const_view& bias, const any_view& c,
                   const executor& threads = {}) noexcept {
  return detail::gemm_in(a, b, bias, c, detail::buffer::heap{}, threads);
}

/// The same two, with no bias.
inline status gemm(const any_const_view& a, const any_const_view& b, const any_view& c, scratch memory,
                   const executor& threads = {}) noexcept {
  return gemm(a, b, no_bias, c, memory, threads);
}
inline status gemm(const any_const_view& a, const any_const_view& b, const any_view& c,
                   const executor& threads = {}) noexcept {
  return gemm(a, b, no_bias, c, threads);
}

/// The kernel that `gemm` would run now.
inline std::string_view gemm_kernel_name() noexcept {
  return detail::choose(detail::gemm_kernels(), detail::gemm_kind::bf16).name;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
