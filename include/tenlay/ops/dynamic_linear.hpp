// Linear layers whose input is quantized to int8 in each run.
#pragma once

#include <string_view>
#include <utility>

#include "tenlay/core/memory.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/dynamic_linear/entry.hpp"
#include "tenlay/ops/no_tensor.hpp"
#include "tenlay/ops/scratch_operator.hpp"

namespace tenlay {

/// output = clamp(input * transpose(weights) + bias). Use it as `linear_8da4w` or `linear_8da8w`.
///
/// `input` has sizes ...,in and `output` has sizes ...,out; each is f32 or bf16, in any layout.
/// A created one is immutable, so threads may share it. A call that fails writes nothing.
template <int WeightBits>
class dynamic_linear : public detail::scratch_operator<dynamic_linear<WeightBits>> {
  static_assert(WeightBits == 4 || WeightBits == 8, "tenlay: weights have 4 or 8 bits");

 public:
  /// How much `storage` these weights need. Parts must be alike in their length and their groups.
  TENLAY_KEYED static result<std::size_t> storage_bytes(stacked_weights weights) noexcept {
    return bytes_of(lay_out(weights));
  }

  /// The same from the sizes of the values and the scales alone. Those are then bf16 for 4 bits, and f32 for 8.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> storage_bytes(const dims& weight_sizes,
                                                                                const dims& scale_sizes) noexcept {
    return bytes_of(lay_out(weight_sizes, scale_sizes));
  }

  /// Packs the weights into `memory`. The views are not read afterwards.
  /// @param bias f32 or bf16, one for each output, or `no_bias`.
  TENLAY_KEYED static result<dynamic_linear> create(stacked_weights weights, const any_const_view& bias,
                                                    const dynamic_linear_params& params, storage memory) noexcept {
    return create_in(weights, bias, params, memory);
  }

  /// The same, in memory that it allocates and owns.
  TENLAY_KEYED static result<dynamic_linear> create(stacked_weights weights, const any_const_view& bias = no_bias,
                                                    const dynamic_linear_params& params = {}) noexcept {
    return create_in(weights, bias, params, detail::buffer::heap{});
  }

  /// The same, with no storage: every run packs the weights a panel at a time, which only many rows repay. What the
  /// views show must outlive the layer, unchanged.
  TENLAY_KEYED static result<dynamic_linear> create_in_place(const quantized_matrix& weights, kept_view bias = no_bias,
                                                             const dynamic_linear_params& params = {}) noexcept {
    dynamic_linear linear;
    TENLAY_TRY(linear.describe(weights, bias, params));
    linear.constants_ = {*detail::checked_weights(weights, WeightBits), 0, detail::matrix_of(bias)};
    TENLAY_TRY(detail::check_factors(linear.constants_.weights));
    linear.weights_.in_place = true;
    int part = 0;
    for (const any_const_view* lent :
         {&weights.values, &weights.scales, &weights.zero_points, &weights.offsets, &std::as_const(bias)})
      linear.lent_[part++] = detail::range_of_constant(*lent);
    return linear;
  }

  /// The short forms of those three, for weights that have only values and scales.
  TENLAY_KEYED static result<dynamic_linear> create(const any_const_view& weights, const any_const_view& scales,
                                                    const any_const_view& bias, float_range clamp,
                                                    storage memory) noexcept {
    return create(quantized_matrix{weights, scales}, bias, {clamp}, memory);
  }
  TENLAY_KEYED static result<dynamic_linear> create(const any_const_view& weights, const any_const_view& scales,
                                                    const any_const_view& bias = no_bias,
                                                    float_range clamp = no_clamp) noexcept {
    return create(quantized_matrix{weights, scales}, bias, {clamp});
  }
  TENLAY_KEYED static result<dynamic_linear> create_in_place(kept_view weights, kept_view scales,
                                                             kept_view bias = no_bias,
                                                             float_range clamp = no_clamp) noexcept {
    return create_in_place(quantized_matrix{weights, scales}, bias, {clamp});
  }

  /// What to save in order to skip packing next time, with the scales, the bias and the parameters. Empty after
  /// `create_in_place`.
  TENLAY_KEYED packed_weights packed() const noexcept { return packed_.weights(); }

  /// A layer that reads saved weights where they are. They must outlive it, and are read fastest on a 64-byte boundary.
  /// @return `errc::bad_format` if they are damaged, or not for this CPU and version: then `create` the layer again.
  TENLAY_KEYED static result<dynamic_linear> from_packed(packed_weights saved) noexcept {
    const auto layer = detail::read_label(saved);
    TENLAY_TRY(layer.status().about("packed weights"));
    const auto own = detail::bit_cast<saved_variant>(layer->variant);
    const bool is_sound =
        detail::check_groups(layer->inputs, layer->groups, WeightBits).ok() && size_of(own.scale_type) > 0;
    if (!is_sound) return detail::damaged_weights.about("packed weights");
    const result<detail::dynamic_weights> layout = detail::lay_out_dynamic(
        {static_cast<index_t>(layer->outputs), static_cast<index_t>(layer->inputs), static_cast<index_t>(layer->groups),
         WeightBits, own.scale_type, own.has_offsets != 0});
    dynamic_linear linear;
    TENLAY_TRY(linear.packed_.map(saved, layout).about("packed weights"));
    linear.weights_ = *layout;
    linear.params_ = {layer->clamp, own.inputs};
    return linear;
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (!created()) return detail::not_created;
    return detail::layer_output_sizes(input_sizes, weights_.depth, weights_.rows);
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

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return created() ? weights_.kernel->name : ""; }

  /// An operator that refuses to run.
  TENLAY_KEYED dynamic_linear() noexcept = default;
  TENLAY_KEYED dynamic_linear(dynamic_linear&&) noexcept = default;
  TENLAY_KEYED dynamic_linear& operator=(dynamic_linear&&) noexcept = default;
  TENLAY_KEYED ~dynamic_linear() = default;

 private:
  friend struct detail::scratch_operator<dynamic_linear>;

  struct saved_variant {
    dtype scale_type;
    input_scales inputs;
    std::uint8_t has_offsets, unused[5];
  };

  TENLAY_KEYED bool created() const noexcept { return packed_.bytes() != nullptr || weights_.in_place; }

  TENLAY_KEYED static constexpr result<std::size_t> bytes_of(const result<detail::dynamic_weights>& layout) noexcept {
    TENLAY_TRY(layout.status());
    return layout->storage_bytes;
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<detail::dynamic_weights> lay_out(const dims& weight_sizes,
                                                                                      const dims& scale_sizes,
                                                                                      bool is_widest = false) noexcept {
    result<detail::weight_format> format = detail::format_of(weight_sizes, scale_sizes, WeightBits,
                                                             WeightBits == 4 && !is_widest ? dtype::bf16 : dtype::f32);
    TENLAY_TRY(format.status());
    format->has_offsets = is_widest;
    return detail::lay_out_dynamic(*format);
  }

  TENLAY_KEYED static result<detail::dynamic_weights> lay_out(stacked_weights weights) noexcept {
    if (weights.begin() == weights.end() || weights.begin() == nullptr)
      return status(errc::invalid_argument, "there are none").about("weights");
    detail::weight_format all = detail::checked_weights(*weights.begin(), WeightBits)->format;
    all.rows = 0;
    for (const quantized_matrix& part : weights) {
      const result<detail::grouped_weights> read = detail::checked_weights(part, WeightBits);
      TENLAY_TRY(read.status());
      const detail::weight_format& own = read->format;
      TENLAY_TRY(detail::check_size(1, own.depth, all.depth).about("stacked weights"));
      TENLAY_TRY(detail::check_size(1, own.groups, all.groups).about("stacked scales"));
      if (own.rows > PTRDIFF_MAX - all.rows)
        return status(errc::overflow, "their rows overflow").about("stacked weights");
      all.rows += own.rows;
      all.has_offsets = all.has_offsets || own.has_offsets;
      if (own.scale_type != all.scale_type) all.scale_type = dtype::f32;
    }
    return detail::lay_out_dynamic(all);
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> bound(const dims& weight_sizes,
                                                                        const dims& scale_sizes, index_t rows,
                                                                        int concurrency, bool in_place) noexcept {
    result<detail::dynamic_weights> weights = lay_out(weight_sizes, scale_sizes, true);
    TENLAY_TRY(weights.status());
    weights->in_place = in_place;
    TENLAY_TRY(detail::check_sizes({rows, weights->rows}).about("output"));
    const auto blocking = detail::block_dynamic(*weights, rows, detail::larger(concurrency, 1));
    TENLAY_TRY(blocking.status());
    return blocking->scratch_bytes;
  }

  TENLAY_KEYED status describe(stacked_weights weights, const any_const_view& bias,
                               const dynamic_linear_params& params) noexcept {
    const result<detail::dynamic_weights> layout = lay_out(weights);
    TENLAY_TRY(layout.status());
    TENLAY_TRY(detail::check_float_bias(bias, layout->rows));
    if (params.inputs > input_scales::by_group) return status(errc::invalid_argument, "is unknown").about("inputs");
    weights_ = *layout;
    params_ = params;
    return detail::check_clamp(params.clamp);
  }

  template <class Memory>
  TENLAY_KEYED static result<dynamic_linear> create_in(stacked_weights weights, const any_const_view& bias,
                                                       const dynamic_linear_params& params, Memory memory) noexcept {
    dynamic_linear linear;
    TENLAY_TRY(linear.describe(weights, bias, params));
    const detail::dynamic_weights& layout = linear.weights_;
    TENLAY_TRY(linear.packed_.acquire(memory, layout.storage_bytes, {&bias}));
    for (const quantized_matrix& part : weights) {
      for (const any_const_view* lent : {&part.values, &part.scales, &part.zero_points, &part.offsets})
        TENLAY_TRY(detail::check_outside(*lent, linear.packed_.held()).about("weights, scales or bias"));
      TENLAY_TRY(detail::check_factors(*detail::checked_weights(part, WeightBits)));
    }
    index_t outputs = 0;
    for (const quantized_matrix& part : weights) {
      detail::pack_dynamic(layout, {*detail::checked_weights(part, WeightBits), outputs, detail::matrix_of(bias)},
                           linear.packed_.room());
      outputs += part.values.size(0);
    }
    const saved_variant own{layout.scale_type, params.inputs, static_cast<std::uint8_t>(layout.has_offsets), {}};
    linear.packed_.seal(layout.kernel->name,
                        {layout.rows, layout.depth, layout.groups, params.clamp, detail::bit_cast<std::int64_t>(own)});
    return linear;
  }  // NOLINT(clang-analyzer-unix.Malloc): the result owns the memory.

  TENLAY_KEYED result<detail::dynamic_blocking> plan(const any_const_view& input, const any_view& output,
                                                     const executor& threads) const noexcept {
    if (!created()) return detail::not_created;
    TENLAY_TRY(detail::check_layer_views(input, weights_.depth, output, weights_.rows));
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
    for (const auto written : {detail::range_of(output), detail::range_of(working.start(), working.size())})
      TENLAY_TRY(detail::check_spares(lent_, {"weights", "scales", "zero_points", "offsets", "bias"}, written));
    detail::product_batch batch;
    detail::batch_of(input, no_bias, no_bias, output, batch);
    detail::run_dynamic(weights_, *blocking, batch, constants_, packed_.bytes(), params_, working.aligned(), threads);
    return {};
  }

  detail::dynamic_weights weights_{};
  detail::dynamic_constants constants_{};  // If they are read in place.
  detail::byte_range lent_[5] = {};
  dynamic_linear_params params_{};
  detail::packed_memory packed_;
};

/// For a `quantized_matrix` of nibbles, such as ExecuTorch's 8da4w or GGUF's Q4_0 and Q4_1.
using linear_8da4w = dynamic_linear<4>;

/// For one of int8, such as GGUF's Q8_0.
using linear_8da8w = dynamic_linear<8>;

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/dynamic_linear/run.hpp"
#endif
