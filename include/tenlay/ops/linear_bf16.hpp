#pragma once

#include <string_view>

#include "tenlay/core/memory.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/gemm/entry.hpp"
#include "tenlay/ops/no_tensor.hpp"
#include "tenlay/ops/scratch_operator.hpp"

namespace tenlay {

/// output = clamp(input * transpose(weights) + bias), summed in fp32 and narrowed at most once.
///
/// `weights` has sizes out,in; `input` is bf16 of sizes ...,in; `output` is f32 or bf16 of sizes ...,out; each in any
/// layout. A created one is immutable, so threads may share it. A call that fails writes nothing.
class linear_bf16 : public detail::scratch_operator<linear_bf16> {
  using method = detail::gemm_method;

 public:
  /// How much `storage` weights of these sizes need.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> storage_bytes(const dims& weight_sizes) noexcept {
    const result<detail::gemm_weights> weights = lay_out(weight_sizes);
    TENLAY_TRY(weights.status());
    return weights->storage_bytes;
  }

  /// Packs the weights into `memory`. The views are not read afterwards.
  /// @param weights bf16. @param bias f32 or bf16, one for each output, or `no_bias`.
  TENLAY_KEYED static result<linear_bf16> create(const any_const_view& weights, const any_const_view& bias,
                                                 float_range clamp, storage memory) noexcept {
    return create_in(weights, bias, clamp, memory);
  }

  /// The same, in memory that it allocates and owns.
  TENLAY_KEYED static result<linear_bf16> create(const any_const_view& weights, const any_const_view& bias = no_bias,
                                                 float_range clamp = no_clamp) noexcept {
    return create_in(weights, bias, clamp, detail::buffer::heap{});
  }

  /// The same, with no storage: every run reads the weights and the bias where they are, such as in a mapped file.
  /// They must outlive the operator, unchanged. Up to 16 rows stream row-major weights with no copy at all.
  TENLAY_KEYED static result<linear_bf16> create_in_place(kept_view weights, kept_view bias = no_bias,
                                                          float_range clamp = no_clamp) noexcept {
    linear_bf16 linear;
    TENLAY_TRY(linear.describe(weights, bias, clamp));
    linear.lent_weights_ = weights;
    linear.lent_bias_ = bias;
    return linear;
  }

  /// What to save in order to skip packing next time, with the bias and the clamp. Empty after `create_in_place`.
  TENLAY_KEYED packed_weights packed() const noexcept { return packed_.weights(); }

  /// A layer that reads saved weights where they are. They must outlive it, and are read fastest on a 64-byte boundary.
  /// @return `errc::bad_format` if they are damaged, or not for this CPU and version: then `create` the layer again.
  TENLAY_KEYED static result<linear_bf16> from_packed(packed_weights saved) noexcept {
    const auto layer = detail::read_label(saved);
    TENLAY_TRY(layer.status().about("packed weights"));
    const result<detail::gemm_weights> layout = lay_out({layer->outputs, layer->inputs});
    linear_bf16 linear;
    TENLAY_TRY(linear.packed_.map(saved, layout).about("packed weights"));
    linear.weights_ = *layout;
    linear.clamp_ = layer->clamp;
    return linear;
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (!created()) return detail::not_created;
    return detail::layer_output_sizes(input_sizes, weights_.depth, weights_.columns);
  }

  /// How much `scratch` a run with these views and threads needs. 0 if `run` would refuse the shapes.
  TENLAY_KEYED std::size_t scratch_bytes(const any_const_view& input, const any_view& output,
                                         const executor& threads = {}) const noexcept {
    return plan(input, output, threads)->scratch_bytes;
  }

  /// Enough `scratch` for any layouts and up to so many rows and threads, before the operator or its tensors exist.
  /// @param rows The product of the input's sizes but the last.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound(const dims& weight_sizes, index_t rows,
                                                                                int concurrency = 1) noexcept {
    const result<detail::gemm_weights> weights = lay_out(weight_sizes);
    TENLAY_TRY(weights.status());
    return detail::gemm_scratch(*weights, rows, method::packed, concurrency);
  }

  /// The same for an operator from `create_in_place`.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound_in_place(const dims& weight_sizes,
                                                                                         index_t rows,
                                                                                         int concurrency = 1) noexcept {
    const result<detail::gemm_weights> weights = lay_out(weight_sizes);
    TENLAY_TRY(weights.status());
    return detail::gemm_scratch(*weights, rows, method::packing, concurrency);
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return created() ? weights_.kernel->name : ""; }

  /// An operator that refuses to run.
  TENLAY_KEYED linear_bf16() noexcept = default;
  TENLAY_KEYED linear_bf16(linear_bf16&&) noexcept = default;
  TENLAY_KEYED linear_bf16& operator=(linear_bf16&&) noexcept = default;
  TENLAY_KEYED ~linear_bf16() = default;

 private:
  friend struct detail::scratch_operator<linear_bf16>;

  TENLAY_KEYED bool in_place() const noexcept { return lent_weights_.rank() != 0; }
  TENLAY_KEYED bool created() const noexcept { return in_place() || packed_.bytes() != nullptr; }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<detail::gemm_weights> lay_out(const dims& sizes) noexcept {
    TENLAY_TRY(detail::check_sizes(sizes, 2).about("weights"));
    return detail::lay_out_gemm(static_cast<index_t>(sizes[1]), static_cast<index_t>(sizes[0]));
  }

  TENLAY_KEYED status describe(const any_const_view& weights, const any_const_view& bias, float_range clamp) noexcept {
    TENLAY_TRY(detail::check_tensor(weights, dtype::bf16, 2).about("weights"));
    TENLAY_TRY(detail::check_float_bias(bias, weights.size(0)));
    TENLAY_TRY(detail::check_clamp(clamp));
    const result<detail::gemm_weights> layout = lay_out(weights.sizes());
    weights_ = *layout;
    clamp_ = clamp;
    return layout.status();
  }

  template <class Memory>
  TENLAY_KEYED static result<linear_bf16> create_in(const any_const_view& weights, const any_const_view& bias,
                                                    float_range clamp, Memory memory) noexcept {
    linear_bf16 linear;
    TENLAY_TRY(linear.describe(weights, bias, clamp));
    const detail::gemm_weights& layout = linear.weights_;
    TENLAY_TRY(linear.packed_.acquire(memory, layout.storage_bytes, {&weights, &bias}));
    detail::pack_gemm(layout, detail::transposed(detail::matrix_of(weights)), detail::matrix_of(bias),
                      linear.packed_.room());
    linear.packed_.seal(layout.kernel->name, {layout.columns, layout.depth, 0, clamp});
    return linear;
  }  // NOLINT(clang-analyzer-unix.Malloc): the result owns the memory.

  TENLAY_KEYED result<detail::gemm_blocking> plan(const any_const_view& input, const any_view& output,
                                                  const executor& threads) const noexcept {
    if (!created()) return detail::not_created;
    TENLAY_TRY(detail::check_layer_views(input, weights_.depth, output, weights_.columns));
    TENLAY_TRY(detail::check_dtype(input.dtype(), dtype::bf16).about("input"));
    const index_t rows = detail::rows_sharing(no_bias, output);
    const method way =
        in_place() ? detail::unpacked_method(detail::stride_from_end(lent_weights_, 1), rows) : method::packed;
    return detail::block_gemm(weights_, rows, way, threads.concurrency());
  }

  template <class Memory>
  TENLAY_KEYED status run_in(const any_const_view& input, const any_view& output, Memory memory,
                             const executor& threads) const noexcept {
    const result<detail::gemm_blocking> blocking = plan(input, output, threads);
    TENLAY_TRY(blocking.status());
    if (detail::has_no_elements(output.sizes())) return {};
    detail::buffer working;
    TENLAY_TRY(detail::prepare_layer_run(input, output, memory, blocking->scratch_bytes, packed_.held(), working));

    detail::gemm_call call{};
    detail::batch_of(input, no_bias, lent_bias_, output, call.batch);
    call.packed = packed_.bytes();
    call.params.clamp = clamp_;
    if (in_place()) {
      for (const any_const_view* lent : {&lent_weights_, &lent_bias_}) {
        TENLAY_TRY(detail::check_separate(*lent, output).about("output"));
        TENLAY_TRY(detail::check_outside(*lent, working).about("weights or bias"));
      }
      call.batch.first.b = detail::transposed(detail::matrix_of(lent_weights_));
    }
    detail::run_gemm(weights_, *blocking, call, working.aligned(), threads);
    return {};
  }

  detail::gemm_weights weights_{};
  float_range clamp_ = no_clamp;
  detail::packed_memory packed_;
  any_const_view lent_weights_, lent_bias_;
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/gemm/run.hpp"
#endif
