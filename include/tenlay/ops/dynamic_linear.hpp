// Linear layers whose input is quantized to int8, row by row, in each run.
#pragma once

#include <string_view>

#include "tenlay/core/memory.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/dynamic_linear/entry.hpp"
#include "tenlay/ops/no_tensor.hpp"

namespace tenlay {

/// output = clamp(input * transpose(weights) + bias). Use it as `linear_8da4w` or `linear_8da8w`.
///
/// `input` has sizes ...,in and `output` has sizes ...,out; each is f32 or bf16, in any layout.
/// A created one is immutable, so threads may share it. A call that fails writes nothing.
template <int WeightBits>
class dynamic_linear {
  static_assert(WeightBits == 4 || WeightBits == 8, "tenlay: weights have 4 or 8 bits");
  static constexpr auto kind = WeightBits == 4 ? detail::weight_kind::int4 : detail::weight_kind::int8;

 public:
  /// How much `storage` weights and scales with these sizes of view need.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> storage_bytes(const dims& weight_sizes,
                                                                                const dims& scale_sizes) noexcept {
    const result<detail::dynamic_weights> weights = lay_out(weight_sizes, scale_sizes);
    TENLAY_TRY(weights.status());
    return weights->storage_bytes;
  }

  /// Packs the weights into `memory`. The views are not read afterwards.
  /// @param scales Finite, of either sign. @param bias f32 or bf16, one for each output, or `no_bias`.
  TENLAY_KEYED static result<dynamic_linear> create(const any_const_view& weights, const any_const_view& scales,
                                                    const any_const_view& bias, float_range clamp,
                                                    storage memory) noexcept {
    return create_in(weights, scales, bias, clamp, memory);
  }

  /// The same, in memory that it allocates and owns.
  TENLAY_KEYED static result<dynamic_linear> create(const any_const_view& weights, const any_const_view& scales,
                                                    const any_const_view& bias = no_bias,
                                                    float_range clamp = no_clamp) noexcept {
    return create_in(weights, scales, bias, clamp, detail::buffer::heap{});
  }

  /// The same, with no storage: every run packs the weights a panel at a time, which only many rows repay. The three
  /// views must outlive the layer, unchanged.
  TENLAY_KEYED static result<dynamic_linear> create_in_place(kept_view weights, kept_view scales,
                                                             kept_view bias = no_bias,
                                                             float_range clamp = no_clamp) noexcept {
    dynamic_linear linear;
    TENLAY_TRY(linear.describe(weights, scales, bias, clamp));
    TENLAY_TRY(linear.check_scales());
    linear.weights_.in_place = true;
    int part = 0;
    for (const any_const_view* lent : {&weights, &scales, &bias}) {
      const bool is_empty = detail::is_absent(*lent) || detail::has_no_elements(lent->sizes());
      linear.lent_[part++] = is_empty ? detail::byte_range{} : detail::range_of(*lent);
    }
    return linear;
  }

  /// What to save in order to skip packing next time, with the scales, the bias and the clamp. Empty after
  /// `create_in_place`.
  TENLAY_KEYED packed_weights packed() const noexcept { return packed_.weights(); }

  /// A layer that reads saved weights where they are. They must outlive it, and are read fastest on a 64-byte boundary.
  /// @return `errc::bad_format` if they are damaged, or not for this CPU and version: then `create` the layer again.
  TENLAY_KEYED static result<dynamic_linear> from_packed(packed_weights saved) noexcept {
    const auto layer = detail::read_label(saved);
    TENLAY_TRY(layer.status().about("packed weights"));
    const result<detail::dynamic_weights> layout =
        lay_out({layer->outputs, layer->inputs / (8 / WeightBits)},
                WeightBits == 4 ? dims{layer->outputs, layer->groups} : dims{layer->outputs});
    dynamic_linear linear;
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
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound(const dims& weight_sizes,
                                                                                const dims& scale_sizes, index_t rows,
                                                                                int concurrency = 1) noexcept {
    return bound(weight_sizes, scale_sizes, rows, concurrency, false);
  }

  /// The same for a layer from `create_in_place`.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound_in_place(const dims& weight_sizes,
                                                                                         const dims& scale_sizes,
                                                                                         index_t rows,
                                                                                         int concurrency = 1) noexcept {
    return bound(weight_sizes, scale_sizes, rows, concurrency, true);
  }

  /// Never allocates.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output, scratch memory,
                          const executor& threads = {}) const noexcept {
    return run_in(input, output, memory, threads);
  }

  /// The same, with scratch that it allocates for the call.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    return run_in(input, output, detail::buffer::heap{}, threads);
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return created() ? weights_.kernel->name : ""; }

  /// An operator that refuses to run.
  TENLAY_KEYED dynamic_linear() noexcept = default;
  TENLAY_KEYED dynamic_linear(dynamic_linear&&) noexcept = default;
  TENLAY_KEYED dynamic_linear& operator=(dynamic_linear&&) noexcept = default;
  TENLAY_KEYED ~dynamic_linear() = default;

 private:
  TENLAY_KEYED bool created() const noexcept { return packed_.bytes() != nullptr || weights_.in_place; }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<detail::dynamic_weights> lay_out(
      const dims& weight_sizes, const dims& scale_sizes) noexcept {
    TENLAY_TRY(detail::check_sizes(weight_sizes, 2).about("weights"));
    TENLAY_TRY(detail::check_sizes(scale_sizes, WeightBits == 4 ? 2 : 1).about("scales"));
    TENLAY_TRY(detail::check_size(0, scale_sizes[0], weight_sizes[0]).about("scales"));
    const detail::checked depth = detail::checked(weight_sizes[1]) * (8 / WeightBits);
    if (depth.overflowed()) return status(errc::overflow, "the length of a row overflows").about("weights");
    return detail::lay_out_dynamic(kind, depth.value(), static_cast<index_t>(weight_sizes[0]),
                                   WeightBits == 4 ? static_cast<index_t>(scale_sizes[1]) : 1);
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> bound(const dims& weight_sizes,
                                                                        const dims& scale_sizes, index_t rows,
                                                                        int concurrency, bool in_place) noexcept {
    result<detail::dynamic_weights> weights = lay_out(weight_sizes, scale_sizes);
    TENLAY_TRY(weights.status());
    weights->in_place = in_place;
    TENLAY_TRY(detail::check_sizes({rows, weights->columns}).about("output"));
    const auto blocking = detail::block_dynamic(*weights, rows, detail::larger(concurrency, 1));
    TENLAY_TRY(blocking.status());
    return blocking->scratch_bytes;
  }

  TENLAY_KEYED status describe(const any_const_view& weights, const any_const_view& scales, const any_const_view& bias,
                               float_range clamp) noexcept {
    TENLAY_TRY(detail::check_quantized_weights(kind, weights, scales));
    TENLAY_TRY(detail::check_float_bias(bias, weights.size(0)));
    TENLAY_TRY(detail::check_clamp(clamp));
    const result<detail::dynamic_weights> layout = lay_out(weights.sizes(), scales.sizes());
    weights_ = *layout;
    constants_ = {detail::matrix_of(weights), detail::scale_matrix(scales), detail::matrix_of(bias)};
    clamp_ = clamp;
    return layout.status();
  }

  TENLAY_KEYED status check_scales() const noexcept {
    return detail::check_weight_scales(constants_.scales, weights_.columns, weights_.groups);
  }

  template <class Memory>
  TENLAY_KEYED static result<dynamic_linear> create_in(const any_const_view& weights, const any_const_view& scales,
                                                       const any_const_view& bias, float_range clamp,
                                                       Memory memory) noexcept {
    dynamic_linear linear;
    TENLAY_TRY(linear.describe(weights, scales, bias, clamp));
    const detail::dynamic_weights& layout = linear.weights_;
    TENLAY_TRY(linear.packed_.acquire(memory, layout.storage_bytes, {&weights, &scales, &bias}));
    TENLAY_TRY(linear.check_scales());
    detail::pack_dynamic(layout, linear.constants_, linear.packed_.room());
    linear.packed_.seal(layout.kernel->name, {layout.columns, layout.depth, layout.groups, clamp});
    return linear;
  }  // NOLINT(clang-analyzer-unix.Malloc): the result owns the memory.

  TENLAY_KEYED result<detail::dynamic_blocking> plan(const any_const_view& input, const any_view& output,
                                                     const executor& threads) const noexcept {
    if (!created()) return detail::not_created;
    TENLAY_TRY(detail::check_layer_views(input, weights_.depth, output, weights_.columns));
    return detail::block_dynamic(weights_, detail::rows_sharing(no_bias, output), threads.concurrency());
  }

  template <class Memory>
  TENLAY_KEYED status run_in(const any_const_view& input, const any_view& output, Memory memory,
                             const executor& threads) const noexcept {
    const result<detail::dynamic_blocking> blocking = plan(input, output, threads);
    TENLAY_TRY(blocking.status());
    if (detail::has_no_elements(output.sizes())) return {};
    detail::buffer working;
    TENLAY_TRY(detail::prepare_layer_run(input, output, memory, blocking->scratch_bytes, packed_.held(), working));
    for (const detail::byte_range lent : lent_) {
      if (detail::intersect(lent, detail::range_of(output)) ||
          detail::intersect(lent, detail::range_of(working.start(), working.size())))
        return status(errc::overlap, "shares memory with the scratch or the output").about("weights, scales or bias");
    }
    detail::product_batch batch;
    detail::batch_of(input, no_bias, no_bias, output, batch);
    detail::run_dynamic(weights_, *blocking, batch, constants_, packed_.bytes(), clamp_, working.aligned(), threads);
    return {};
  }

  detail::dynamic_weights weights_{};
  detail::dynamic_constants constants_{};  // Unless they are read in place, valid only during creation.
  detail::byte_range lent_[3] = {};
  float_range clamp_ = no_clamp;
  detail::packed_memory packed_;
};

/// int4 weights in ExecuTorch's format: uint8 of sizes out,in/2, where each nibble is a weight plus 8 and the low one
/// comes first. The scales are bf16 of sizes out,in/group, for a group that is a multiple of 16.
using linear_8da4w = dynamic_linear<4>;

/// int8 weights of sizes out,in, with f32 scales of size out.
using linear_8da8w = dynamic_linear<8>;

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/dynamic_linear/run.hpp"
#endif
