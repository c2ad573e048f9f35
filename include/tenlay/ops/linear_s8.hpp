#pragma once

#include <string_view>

#include "tenlay/core/spec/linear.hpp"
#include "tenlay/engine/conv/forms.hpp"
#include "tenlay/ops/conv2d_s8.hpp"
#include "tenlay/ops/scratch_operator.hpp"

namespace tenlay {

/// output = requantize((input - zero point) * transpose(weights) + bias), exact on every kernel.
///
/// `weights` has sizes out,in; `input` has ...,in and `output` ...,out, each in any layout. It is a 1x1 convolution
/// along the rows, and every member means what it does in `conv2d_s8`.
class linear_s8 : public detail::scratch_operator<linear_s8> {
 public:
  /// The size queries need the parameters only if the weights have a zero point.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> storage_bytes(
      const dims& weight_sizes, const linear_params& params = {}) noexcept {
    TENLAY_TRY(detail::check_sizes(weight_sizes, 2).about("weights"));
    return conv2d_s8::storage_bytes(detail::as_rank_four(weight_sizes, 1), detail::as_conv(params));
  }

  TENLAY_KEYED static result<linear_s8> create(const any_const_view& weights, const any_const_view& bias,
                                               const requantization& scaling, const linear_params& params,
                                               storage memory) noexcept {
    return create_with(weights, params, [&](const auto& filters, const auto& settings) {
      return conv2d_s8::create(filters, bias, scaling, settings, memory);
    });
  }

  TENLAY_KEYED static result<linear_s8> create(const any_const_view& weights, const any_const_view& bias,
                                               const requantization& scaling, const linear_params& params) noexcept {
    return create_with(weights, params, [&](const auto& filters, const auto& settings) {
      return conv2d_s8::create(filters, bias, scaling, settings);
    });
  }

  TENLAY_KEYED static result<linear_s8> create_in_place(kept_view weights, kept_view bias,
                                                        const requantization& scaling,
                                                        const linear_params& params) noexcept {
    return create_with(weights, params, [&](const auto& filters, const auto& settings) {
      return conv2d_s8::create_in_place(filters, bias, scaling, settings);
    });
  }

  TENLAY_KEYED packed_weights packed() const noexcept { return conv_.packed(); }

  TENLAY_KEYED static result<linear_s8> from_packed(packed_weights saved) noexcept {
    result<conv2d_s8> conv = conv2d_s8::from_packed(saved);
    const detail::conv_shape& shape = conv->state_.packed;
    const bool is_linear = detail::is_unit(shape.sliding.height) && detail::is_unit(shape.sliding.width) &&
                           shape.group_inputs == shape.inputs;
    if (conv.ok() && !is_linear) return detail::foreign_weights.about("packed weights");
    return wrap(static_cast<result<conv2d_s8>&&>(conv));
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (!conv_.created()) return detail::not_created;
    return detail::layer_output_sizes(input_sizes, conv_.state_.packed.inputs, conv_.state_.packed.outputs);
  }

  TENLAY_KEYED std::size_t scratch_bytes(const any_const_view& input, const any_view& output,
                                         const executor& threads = {}) const noexcept {
    if (!check(input, output).ok() || detail::has_no_elements(output.sizes())) return 0;
    const detail::loop_nest<2> rows = detail::row_loops(input, output);
    return conv_.scratch_bytes(detail::as_images(input, rows, 0, 0), detail::as_images(output, rows, 1, 0), threads);
  }

  /// @param rows The product of the input's sizes but the last.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound(
      const dims& weight_sizes, index_t rows, int concurrency = 1, const linear_params& params = {}) noexcept {
    TENLAY_TRY(detail::check_sizes(weight_sizes, 2).about("weights"));
    return conv2d_s8::scratch_bound(detail::as_rank_four(weight_sizes, 1), detail::as_conv(params),
                                    detail::row_image_sizes(rows, weight_sizes[1]), concurrency);
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound_in_place(
      const dims& weight_sizes, index_t rows, int concurrency = 1, const linear_params& params = {}) noexcept {
    TENLAY_TRY(detail::check_sizes(weight_sizes, 2).about("weights"));
    return conv2d_s8::scratch_bound_in_place(detail::as_rank_four(weight_sizes, 1), detail::as_conv(params),
                                             detail::row_image_sizes(rows, weight_sizes[1]), concurrency);
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return conv_.kernel_name(); }

  TENLAY_KEYED linear_s8() noexcept = default;
  TENLAY_KEYED linear_s8(linear_s8&&) noexcept = default;
  TENLAY_KEYED linear_s8& operator=(linear_s8&&) noexcept = default;
  TENLAY_KEYED ~linear_s8() = default;

 private:
  friend struct detail::scratch_operator<linear_s8>;

  template <class Create>
  TENLAY_KEYED static result<linear_s8> create_with(const any_const_view& weights, const linear_params& params,
                                                    Create create_conv) noexcept {
    TENLAY_TRY(detail::check_tensor(weights, dtype::i8, 2).about("weights"));
    return wrap(create_conv(detail::as_rank_four(weights), detail::as_conv(params)));
  }

  TENLAY_KEYED static result<linear_s8> wrap(result<conv2d_s8> conv) noexcept {
    TENLAY_TRY(conv.status());
    linear_s8 linear;
    linear.conv_ = static_cast<conv2d_s8&&>(*conv);
    return linear;
  }

  TENLAY_KEYED status check(const any_const_view& input, const any_view& output) const noexcept {
    TENLAY_TRY(detail::check_int8_tensor(input).about("input"));
    return detail::check_output(output, output_sizes(input.sizes()));
  }

  template <class Memory>
  TENLAY_KEYED status run_in(const any_const_view& input, const any_view& output, Memory memory,
                             const executor& threads) const noexcept {
    TENLAY_TRY(check(input, output));
    if (detail::has_no_elements(output.sizes())) return {};
    const detail::loop_nest<2> rows = detail::row_loops(input, output);
    const result<detail::conv_tiling> tiling = detail::plan_conv(conv_.state_, detail::as_images(input, rows, 0, 0),
                                                                 detail::as_images(output, rows, 1, 0), threads);
    TENLAY_TRY(tiling.status());
    detail::buffer working;
    TENLAY_TRY(conv_.prepare_run(input, output, memory, tiling->scratch_bytes, working));
    for (index_t turn = 0; turn < rows.turns(2); ++turn) {
      detail::run_conv(conv_.state_, *tiling, conv_.stored(), detail::as_images(input, rows, 0, turn),
                       detail::as_images(output, rows, 1, turn), working.aligned(), threads);
    }
    return {};
  }

  conv2d_s8 conv_;
};

}  // namespace tenlay
