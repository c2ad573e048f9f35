#pragma once

#include <string_view>

#include "tenlay/core/memory.hpp"
#include "tenlay/core/spec/matmul.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/gemm/entry.hpp"
#include "tenlay/ops/no_tensor.hpp"

namespace tenlay {
namespace detail {
inline namespace TENLAY_ISA_KEY {

struct gemm_plan {
  gemm_weights weights;
  gemm_blocking blocking;
};

inline result<gemm_plan> plan_gemm(const any_const_view& a, const any_const_view& b, const any_view& c,
                                   const executor& threads) noexcept {
  TENLAY_TRY(check_floats(a).about("a"));
  TENLAY_TRY(check_floats(b).about("b"));
  const result<dims> sizes = product_sizes(a.sizes(), b.sizes());
  TENLAY_TRY(sizes.status());
  TENLAY_TRY(check_floats(c).about("c"));
  TENLAY_TRY(check_shape(c.sizes(), *sizes).about("c"));
  const gemm_kind kind = a.dtype() == dtype::bf16 && b.dtype() == dtype::bf16 ? gemm_kind::bf16 : gemm_kind::f32;
  const result<gemm_weights> weights = lay_out_gemm(b.size(b.rank() - 2), b.size(b.rank() - 1), kind);
  TENLAY_TRY(weights.status().about("b"));
  const index_t rows = rows_sharing(b, c);
  const bool needs_widening = size_of(b.dtype()) != value_bytes(*weights->kernel);
  const gemm_method method = needs_widening ? gemm_method::packing : unpacked_method(stride_from_end(b, 2), rows);
  const result<gemm_blocking> blocking = block_gemm(*weights, rows, method, threads.concurrency());
  TENLAY_TRY(blocking.status());
  return gemm_plan{*weights, *blocking};
}

inline status check_addend(const any_const_view& addend, const any_view& c) noexcept {
  if (is_absent(addend)) return {};
  TENLAY_TRY(check_floats(addend));
  if (addend.rank() > c.rank()) return check_rank(addend.rank(), c.rank());
  for (int axis = 0; axis < addend.rank(); ++axis) {
    if (addend.size(axis) != 1)
      TENLAY_TRY(check_size(axis, addend.size(axis), c.size(axis + c.rank() - addend.rank())));
  }
  return {};
}

template <class Memory>
status gemm_in(const any_const_view& a, const any_const_view& b, const any_const_view& addend, const any_view& c,
               const gemm_params& params, Memory memory, const executor& threads) noexcept {
  const result<gemm_plan> plan = plan_gemm(a, b, c, threads);
  TENLAY_TRY(plan.status());
  TENLAY_TRY(check_addend(addend, c).about("addend"));
  TENLAY_TRY(check_clamp(params.clamp));
  if (has_no_elements(c.sizes())) return {};
  const bool ignores_addend = is_absent(addend) || (bit_cast<std::uint32_t>(params.beta) << 1U) == 0;
  const any_const_view added = ignores_addend ? no_bias : addend;
  const bool accumulates = added.dtype() == c.dtype() && added.sizes() == c.sizes() && same_elements(added, c);

  buffer working;
  TENLAY_TRY(working.acquire(memory, plan->blocking.scratch_bytes));
  TENLAY_TRY(check_outside(c, working).about("c"));
  for (const any_const_view* input : {&a, &b, accumulates ? &no_bias : &added}) {
    TENLAY_TRY(check_separate(*input, c).about("c"));
    TENLAY_TRY(check_outside(*input, working).about("input"));
  }
  gemm_call call{};
  batch_of(a, b, added, c, call.batch);
  call.packed = nullptr;
  call.params = params;
  run_gemm(plan->weights, plan->blocking, call, working.aligned(), threads);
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

/// Enough `scratch` for any dtypes and layouts, and up to these sizes and threads, before the tensors exist.
TENLAY_TARGET_CONSTEXPR inline result<std::size_t> gemm_scratch_bound(const dims& a_sizes, const dims& b_sizes,
                                                                      int concurrency = 1) noexcept {
  const result<dims> sizes = detail::product_sizes(a_sizes, b_sizes);
  TENLAY_TRY(sizes.status());
  const int batch_axes = sizes->size() - 2;
  // Each batch axis along which b repeats adds to the rows, and a stride of 0 can make it repeat along any.
  const std::int64_t rows = detail::saturating_count(*sizes, 0, batch_axes + 1);
  std::size_t most = 0;
  for (const detail::gemm_kind kind : {detail::gemm_kind::bf16, detail::gemm_kind::f32}) {
    const result<detail::gemm_weights> weights = detail::lay_out_gemm(
        static_cast<index_t>(a_sizes[a_sizes.size() - 1]), static_cast<index_t>((*sizes)[batch_axes + 1]), kind);
    TENLAY_TRY(weights.status().about("b"));
    const result<std::size_t> bytes =
        detail::gemm_scratch(*weights, static_cast<index_t>(rows), detail::gemm_method::packing, concurrency);
    TENLAY_TRY(bytes.status());
    most = detail::larger(most, *bytes);
  }
  return most;
}

/// c = clamp(alpha * a * b + beta * addend), summed in fp32 and narrowed at most once. Never allocates, and on failure
/// writes nothing.
///
/// `a` and `b` have sizes ...,m,k and ...,k,n, whose leading axes broadcast together, and `c` has sizes ...,m,n.
/// `addend` broadcasts to `c`; it may be `c` itself, or `no_bias`. Each is f32 or bf16, in any layout. Where `b` is
/// constant, `linear_f32` or `linear_bf16` is faster.
inline status gemm(const any_const_view& a, const any_const_view& b, const any_const_view& addend, const any_view& c,
                   const gemm_params& params, scratch memory, const executor& threads = {}) noexcept {
  return detail::gemm_in(a, b, addend, c, params, memory, threads);
}

/// The same, with scratch that it allocates for the call.
inline status gemm(const any_const_view& a, const any_const_view& b, const any_const_view& addend, const any_view& c,
                   const gemm_params& params, const executor& threads = {}) noexcept {
  return detail::gemm_in(a, b, addend, c, params, detail::buffer::heap{}, threads);
}

/// The same two, for c = a * b + addend.
inline status gemm(const any_const_view& a, const any_const_view& b, const any_const_view& addend, const any_view& c,
                   scratch memory, const executor& threads = {}) noexcept {
  return gemm(a, b, addend, c, gemm_params{}, memory, threads);
}
inline status gemm(const any_const_view& a, const any_const_view& b, const any_const_view& addend, const any_view& c,
                   const executor& threads = {}) noexcept {
  return gemm(a, b, addend, c, gemm_params{}, threads);
}

/// The same two, for c = clamp(alpha * a * b). Name the type, `gemm_params`, since bare braces could be an executor.
template <class Params, std::enable_if_t<std::is_same_v<Params, gemm_params>, int> = 0>
status gemm(const any_const_view& a, const any_const_view& b, const any_view& c, const Params& params, scratch memory,
            const executor& threads = {}) noexcept {
  return gemm(a, b, no_bias, c, params, memory, threads);
}
template <class Params, std::enable_if_t<std::is_same_v<Params, gemm_params>, int> = 0>
status gemm(const any_const_view& a, const any_const_view& b, const any_view& c, const Params& params,
            const executor& threads = {}) noexcept {
  return gemm(a, b, no_bias, c, params, threads);
}

/// The same two, for c = a * b.
inline status gemm(const any_const_view& a, const any_const_view& b, const any_view& c, scratch memory,
                   const executor& threads = {}) noexcept {
  return gemm(a, b, no_bias, c, memory, threads);
}
inline status gemm(const any_const_view& a, const any_const_view& b, const any_view& c,
                   const executor& threads = {}) noexcept {
  return gemm(a, b, no_bias, c, threads);
}

/// The kernel that `gemm` would run now. @param factors bf16 if both are, and else f32.
inline std::string_view gemm_kernel_name(dtype factors = dtype::bf16) noexcept {
  return detail::choose(detail::gemm_kernels(),
                        factors == dtype::bf16 ? detail::gemm_kind::bf16 : detail::gemm_kind::f32)
      .name;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/gemm/run.hpp"
#endif
