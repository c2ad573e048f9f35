#pragma once

#include <string_view>

#include "tenlay/core/memory.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/ops/detail/gemm.hpp"

namespace tenlay {

/// y = x * transpose(weights) + bias, summed in fp32 and narrowed at most once.
///
/// `weights` has sizes out,in; `x` is bf16 of sizes rows,in; `y` is f32 or bf16 of sizes rows,out; each in any layout.
/// A created one is immutable, so threads may share it. A call that fails writes nothing.
class linear_bf16 {
 public:
  /// How much `storage` weights of these sizes need.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> storage_bytes(const dims& weight_sizes) noexcept {
    const result<detail::gemm_weights> weights = lay_out(weight_sizes);
    TENLAY_TRY(weights.status());
    return weights->storage_bytes;
  }

  /// Packs the weights into `memory`. The views are not read afterwards.
  /// @param weights bf16. @param bias f32, one for each output, or `no_bias`.
  TENLAY_KEYED static result<linear_bf16> create(const any_const_view& weights, const any_const_view& bias,
                                                 storage memory) noexcept {
    return create_in(weights, bias, memory);
  }

  /// The same, in memory that it allocates and owns.
  TENLAY_KEYED static result<linear_bf16> create(const any_const_view& weights,
                                                 const any_const_view& bias = no_bias) noexcept {
    return create_in(weights, bias, detail::buffer::heap{});
  }

  /// How much `scratch` a run with these views and threads needs. 0 if `run` would refuse the shapes.
  TENLAY_KEYED std::size_t scratch_bytes(const any_const_view& x, const any_view& y,
                                         const executor& threads = {}) const noexcept {
    return plan(x, y, threads)->scratch_bytes;
  }

  /// Enough `scratch` for any layouts, before the operator or its tensors exist.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound(const dims& weight_sizes, index_t rows,
                                                                                int concurrency = 1) noexcept {
    const result<detail::gemm_weights> weights = lay_out(weight_sizes);
    TENLAY_TRY(weights.status());
    TENLAY_TRY(detail::check_sizes({rows, weights->columns}).about("output"));
    const auto blocking = detail::block_gemm(*weights, rows, false, detail::larger(concurrency, 1));
    TENLAY_TRY(blocking.status());
    return blocking->scratch_bytes;
  }

  /// Never allocates.
  TENLAY_KEYED status run(const any_const_view& x, const any_view& y, scratch memory,
                          const executor& threads = {}) const noexcept {
    return run_in(x, y, memory, threads);
  }

  /// The same, with scratch that it allocates for the call.
  TENLAY_KEYED status run(const any_const_view& x, const any_view& y, const executor& threads = {}) const noexcept {
    return run_in(x, y, detail::buffer::heap{}, threads);
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return created() ? weights_.kernel->name : ""; }

  /// An operator that refuses to run.
  TENLAY_KEYED linear_bf16() noexcept = default;
  TENLAY_KEYED linear_bf16(linear_bf16&&) noexcept = default;
  TENLAY_KEYED linear_bf16& operator=(linear_bf16&&) noexcept = default;
  TENLAY_KEYED ~linear_bf16() = default;

 private:
  TENLAY_KEYED bool created() const noexcept { return packed_.start() != nullptr; }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<detail::gemm_weights> lay_out(const dims& sizes) noexcept {
    TENLAY_TRY(detail::check_sizes(sizes, 2).about("weights"));
    return detail::lay_out_gemm(static_cast<index_t>(sizes[1]), static_cast<index_t>(sizes[0]));
  }

  template <class Memory>
  TENLAY_KEYED static result<linear_bf16> create_in(const any_const_view& weights, const any_const_view& bias,
                                                    Memory memory) noexcept {
    TENLAY_TRY(detail::check_tensor(weights, dtype::bf16, 2).about("weights"));
    TENLAY_TRY(detail::check_bias(bias, dtype::f32, weights.size(0)));
    const result<detail::gemm_weights> layout = lay_out(weights.sizes());
    TENLAY_TRY(layout.status());
    linear_bf16 linear;
    linear.weights_ = *layout;
    TENLAY_TRY(linear.packed_.acquire(memory, layout->storage_bytes));
    TENLAY_TRY(detail::check_outside(weights, linear.packed_).about("weights"));
    TENLAY_TRY(detail::check_outside(bias, linear.packed_).about("bias"));
    detail::pack_gemm(*layout, detail::transposed(detail::matrix_of(weights)), detail::matrix_of(bias),
                      linear.packed_.aligned());
    return linear;
  }  // NOLINT(clang-analyzer-unix.Malloc): the result owns the memory.

  TENLAY_KEYED result<detail::gemm_blocking> plan(const any_const_view& x, const any_view& y,
                                                  const executor& threads) const noexcept {
    if (!created()) return detail::not_created;
    TENLAY_TRY(detail::check_tensor(x, dtype::bf16, 2).about("input"));
    TENLAY_TRY(detail::check_size(1, x.size(1), weights_.depth).about("input"));
    TENLAY_TRY(detail::check_product(y, x.size(0), weights_.columns).about("output"));
    return detail::block_gemm(weights_, x.size(0), false, threads.concurrency());
  }

  template <class Memory>
  TENLAY_KEYED status run_in(const any_const_view& x, const any_view& y, Memory memory,
                             const executor& threads) const noexcept {
    const result<detail::gemm_blocking> blocking = plan(x, y, threads);
    TENLAY_TRY(blocking.status());
    TENLAY_TRY(detail::check_separate(x, y).about("output"));
    detail::buffer working;
    TENLAY_TRY(working.acquire(memory, blocking->scratch_bytes));
    TENLAY_TRY(detail::check_buffers(x, y, working, packed_));
    const detail::gemm_operands operands{detail::matrix_of(x), {},       {}, packed_.aligned(),
                                         detail::matrix_of(y), y.dtype()};
    detail::run_gemm(weights_, *blocking, operands, working.aligned(), threads);
    return {};
  }

  detail::gemm_weights weights_{};
  detail::buffer packed_;
};

}  // namespace tenlay
