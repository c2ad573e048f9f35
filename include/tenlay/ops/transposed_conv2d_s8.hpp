#pragma once

#include <string_view>

#include "tenlay/engine/conv/phases.hpp"
#include "tenlay/ops/conv2d_s8.hpp"
#include "tenlay/ops/scratch_operator.hpp"

namespace tenlay {

/// An int8 transposed convolution, on the kernels of `conv2d_s8`, where every member means the same.
///
/// Weights have sizes O,I,H,W here too, with I = input channels / groups. With one group, that is PyTorch's with their
/// first two axes exchanged. A stride is at most 256.
class transposed_conv2d_s8 : public detail::scratch_operator<transposed_conv2d_s8> {
  using home = detail::weights_home;

 public:
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> storage_bytes(
      const dims& weight_sizes, const transposed_conv2d_params& params) noexcept {
    const result<detail::conv_weights> packed = lay_out(weight_sizes, params, home::storage);
    TENLAY_TRY(packed.status());
    return packed->storage_bytes;
  }

  TENLAY_KEYED static result<transposed_conv2d_s8> create(const any_const_view& weights, const any_const_view& bias,
                                                          const requantization& scaling,
                                                          const transposed_conv2d_params& params,
                                                          storage memory) noexcept {
    return packed_in(prepared(weights, bias, scaling, params, home::storage), memory);
  }

  TENLAY_KEYED static result<transposed_conv2d_s8> create(const any_const_view& weights, const any_const_view& bias,
                                                          const requantization& scaling,
                                                          const transposed_conv2d_params& params) noexcept {
    return packed_in(prepared(weights, bias, scaling, params, home::storage), detail::buffer::heap{});
  }

  TENLAY_KEYED static result<transposed_conv2d_s8> create_in_place(kept_view weights, kept_view bias,
                                                                   const requantization& scaling,
                                                                   const transposed_conv2d_params& params) noexcept {
    return prepared(weights, bias, scaling, params, home::in_place);
  }

  TENLAY_KEYED packed_weights packed() const noexcept { return conv_.packed(); }

  TENLAY_KEYED static result<transposed_conv2d_s8> from_packed(packed_weights saved) noexcept {
    transposed_conv2d_s8 made;
    const result<detail::conv_state> state =
        detail::map_conv(saved, true, made.conv_.packed_, made.params_,
                         [&](const dims& weight_sizes) { return lay_out(weight_sizes, made.params_, home::storage); });
    TENLAY_TRY(state.status().about("packed weights"));
    made.conv_.state_ = *state;
    return made;
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (!conv_.created()) return detail::not_created;
    return sizes_for(whole(), params_, input_sizes);
  }

  TENLAY_KEYED std::size_t scratch_bytes(const any_const_view& input, const any_view& /*output*/,
                                         const executor& threads = {}) const noexcept {
    const result<dims> sizes = output_sizes(input.sizes());
    if (!sizes.ok()) return 0;
    const result<std::size_t> bytes = detail::phase_scratch_bound(whole(), *sizes, threads.concurrency());
    return bytes.ok() ? *bytes : 0;
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound(const dims& weight_sizes,
                                                                                const transposed_conv2d_params& params,
                                                                                const dims& input_sizes,
                                                                                int concurrency = 1) noexcept {
    return bound(lay_out(weight_sizes, params, home::storage), params, input_sizes, concurrency);
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound_in_place(
      const dims& weight_sizes, const transposed_conv2d_params& params, const dims& input_sizes,
      int concurrency = 1) noexcept {
    return bound(lay_out(weight_sizes, params, home::in_place), params, input_sizes, concurrency);
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return conv_.created() ? whole().kernel->name : ""; }

  TENLAY_KEYED transposed_conv2d_s8() noexcept = default;
  TENLAY_KEYED transposed_conv2d_s8(transposed_conv2d_s8&&) noexcept = default;
  TENLAY_KEYED transposed_conv2d_s8& operator=(transposed_conv2d_s8&&) noexcept = default;
  TENLAY_KEYED ~transposed_conv2d_s8() = default;

 private:
  friend struct detail::scratch_operator<transposed_conv2d_s8>;

  TENLAY_KEYED const detail::conv_weights& whole() const noexcept { return conv_.state_.packed; }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<detail::conv_weights> lay_out(
      const dims& weight_sizes, const transposed_conv2d_params& params, home where) noexcept {
    return detail::with_phases(detail::lay_out_conv(weight_sizes, params.conv, where), params.output_padding);
  }

  TENLAY_KEYED static constexpr result<dims> sizes_for(const detail::conv_shape& shape,
                                                       const transposed_conv2d_params& params,
                                                       const dims& input) noexcept {
    TENLAY_TRY(detail::check_sizes(input, 4).about("input"));
    TENLAY_TRY(detail::check_size(1, input[1], shape.inputs).about("input"));
    return detail::transposed_conv_output_sizes(shape.sliding, params.output_padding, shape.outputs, input);
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> bound(const result<detail::conv_weights>& packed,
                                                                        const transposed_conv2d_params& params,
                                                                        const dims& input, int concurrency) noexcept {
    TENLAY_TRY(packed.status());
    const result<dims> sizes = sizes_for(*packed, params, input);
    TENLAY_TRY(sizes.status());
    return detail::phase_scratch_bound(*packed, *sizes, concurrency);
  }

  /// With nothing packed yet.
  TENLAY_KEYED static result<transposed_conv2d_s8> prepared(const any_const_view& weights, const any_const_view& bias,
                                                            const requantization& scaling,
                                                            const transposed_conv2d_params& params,
                                                            home where) noexcept {
    const result<detail::conv_state> state =
        detail::check_conv_weights(weights, bias, scaling.views_, params.conv, where);
    TENLAY_TRY(state.status());
    const result<detail::conv_weights> packed = lay_out(weights.sizes(), params, where);
    TENLAY_TRY(packed.status());
    transposed_conv2d_s8 made;
    made.params_ = params;
    made.conv_.state_ = *state;
    made.conv_.state_.packed = *packed;
    return made;
  }

  template <class Memory>
  TENLAY_KEYED static result<transposed_conv2d_s8> packed_in(result<transposed_conv2d_s8> made,
                                                             Memory memory) noexcept {
    TENLAY_TRY(made.status());
    conv2d_s8& conv = made->conv_;
    TENLAY_TRY(conv.packed_.acquire(memory, made->whole().storage_bytes, {}));
    TENLAY_TRY(conv.check_spares_constants(conv.packed_.held()));
    detail::store_conv(conv.state_, made->params_, true, conv.packed_,
                       [&](std::byte* start) { detail::pack_phases(conv.state_, start); });
    conv.state_.constants = {};
    return made;
  }

  template <class Memory>
  TENLAY_KEYED status run_in(const any_const_view& input, const any_view& output, Memory memory,
                             const executor& threads) const noexcept {
    TENLAY_TRY(detail::check_int8_tensor(input).about("input"));
    TENLAY_TRY(detail::check_output(output, output_sizes(input.sizes())));
    const result<std::size_t> bytes = detail::phase_scratch_bound(whole(), output.sizes(), threads.concurrency());
    TENLAY_TRY(bytes.status());
    detail::buffer working;
    TENLAY_TRY(conv_.prepare_run(input, output, memory, *bytes, working));
    if (output.size(0) != 0)
      detail::run_phases(conv_.state_, conv_.stored(), input, output, working.aligned(), threads);
    return {};
  }

  conv2d_s8 conv_;  // Holds the constants. It is never run as it is.
  transposed_conv2d_params params_;
};

}  // namespace tenlay
