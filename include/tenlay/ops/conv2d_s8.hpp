#pragma once

#include <string_view>

#include "tenlay/core/memory.hpp"
#include "tenlay/core/params.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/conv/saved.hpp"
#include "tenlay/ops/no_tensor.hpp"
#include "tenlay/ops/requantization.hpp"
#include "tenlay/ops/scratch_operator.hpp"

namespace tenlay {

/// An int8 convolution: dense, grouped or depthwise. Exact for every input and weight, on every kernel.
///
/// Activations are logical N,C,H,W and weights O,I,H,W with I = input channels / groups, each in any layout.
/// A created one is immutable, so threads may share it. A call that fails writes nothing.
class conv2d_s8 : public detail::scratch_operator<conv2d_s8> {
  using home = detail::weights_home;

 public:
  /// How much `storage` weights of these sizes need.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> storage_bytes(const dims& weight_sizes,
                                                                                const conv2d_params& params) noexcept {
    const result<detail::conv_weights> packed = detail::lay_out_conv(weight_sizes, params, home::storage);
    TENLAY_TRY(packed.status());
    return packed->storage_bytes;
  }

  /// Packs the weights into `memory`. The views are not read afterwards.
  /// @param weights int8. @param bias int32, one for each output channel, or `no_bias`.
  /// @return `errc::overflow` if some input could take the sum of a window's products past int32.
  TENLAY_KEYED static result<conv2d_s8> create(const any_const_view& weights, const any_const_view& bias,
                                               const requantization& scaling, const conv2d_params& params,
                                               storage memory) noexcept {
    return create_in(weights, bias, scaling, params, memory);
  }

  /// The same, in memory that it allocates and owns.
  TENLAY_KEYED static result<conv2d_s8> create(const any_const_view& weights, const any_const_view& bias,
                                               const requantization& scaling, const conv2d_params& params) noexcept {
    return create_in(weights, bias, scaling, params, detail::buffer::heap{});
  }

  /// The same, with no storage: every run reads the weights, the bias and the factors where they are, which may be
  /// read-only memory. They must outlive the operator, unchanged. OHWI weights are read fastest.
  TENLAY_KEYED static result<conv2d_s8> create_in_place(kept_view weights, kept_view bias,
                                                        const requantization& scaling,
                                                        const conv2d_params& params) noexcept {
    const result<detail::conv_state> state =
        detail::check_conv_weights(weights, bias, scaling.views_, params, home::in_place);
    TENLAY_TRY(state.status());
    conv2d_s8 conv;
    conv.state_ = *state;
    return conv;
  }

  /// What to save in order to skip packing next time, with the bias, the factors and the parameters. Empty after
  /// `create_in_place`.
  TENLAY_KEYED packed_weights packed() const noexcept { return packed_.weights(); }

  /// One that reads saved weights where they are. They must outlive it, and are read fastest on a 64-byte boundary.
  /// @return `errc::bad_format` if they are damaged, or not for this CPU and version: then `create` it again.
  TENLAY_KEYED static result<conv2d_s8> from_packed(packed_weights saved) noexcept {
    conv2d_s8 conv;
    transposed_conv2d_params given;
    const result<detail::conv_state> state = detail::map_conv(
        saved, false, conv.packed_, given,
        [&](const dims& weight_sizes) { return detail::lay_out_conv(weight_sizes, given.conv, home::storage); });
    TENLAY_TRY(state.status().about("packed weights"));
    conv.state_ = *state;
    return conv;
  }

  /// N,O,H,W for an input of these sizes, or why `run` would refuse it.
  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (!created()) return detail::not_created;
    return detail::conv_output_sizes(state_.packed, input_sizes);
  }

  /// How much `scratch` a run with these layouts and threads needs. 0 if `run` would refuse the shapes.
  TENLAY_KEYED std::size_t scratch_bytes(const any_const_view& input, const any_view& output,
                                         const executor& threads = {}) const noexcept {
    return created() ? detail::plan_conv(state_, input, output, threads)->scratch_bytes : 0;
  }

  /// Enough `scratch` for any layouts and up to these sizes and threads, before the operator or its tensors exist.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound(const dims& weight_sizes,
                                                                                const conv2d_params& params,
                                                                                const dims& input_sizes,
                                                                                int concurrency = 1) noexcept {
    return detail::conv_scratch_bound(weight_sizes, params, home::storage, input_sizes, concurrency);
  }

  /// The same for an operator from `create_in_place`.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound_in_place(const dims& weight_sizes,
                                                                                         const conv2d_params& params,
                                                                                         const dims& input_sizes,
                                                                                         int concurrency = 1) noexcept {
    return detail::conv_scratch_bound(weight_sizes, params, home::in_place, input_sizes, concurrency);
  }

  /// The rows of the input that these rows of the output read, which may be none. @pre the output has them.
  TENLAY_KEYED row_span input_rows(row_span outputs, index_t input_height) const noexcept {
    return detail::row_window_of(state_.packed.sliding.height).input_rows(outputs, input_height);
  }

  /// Computes only some rows, as `run` would. Never allocates.
  /// @param input Just their `input_rows`. @param output Just those rows.
  TENLAY_KEYED status run_rows(const any_const_view& input, const any_view& output, band place, scratch memory,
                               const executor& threads = {}) const noexcept {
    TENLAY_TRY(detail::check_band(*this, input, output, place));
    detail::conv_state own = state_;
    detail::window_axis& height = own.packed.sliding.height;
    height = detail::for_band(height, {place.first_row, output.size(detail::row_axis)}, place.input_height);
    return run_as(own, input, output, memory, threads);
  }

  /// Enough `scratch` for `run_rows` to an output of up to these sizes, in any layouts. 0 for sizes that it would
  /// refuse.
  TENLAY_KEYED std::size_t scratch_bytes_for_rows(const dims& output_sizes,
                                                  const executor& threads = {}) const noexcept {
    if (!created() || !detail::check_sizes(output_sizes, 4).ok() || detail::has_no_elements(output_sizes)) return 0;
    return detail::tile_conv(state_.packed, output_sizes, threads.concurrency())->scratch_bytes;
  }

  /// Chosen by `create`. Empty for an operator that was never created.
  TENLAY_KEYED std::string_view kernel_name() const noexcept {
    return created() ? detail::kernel_name_of(state_.packed) : "";
  }

  /// An operator that refuses to run.
  TENLAY_KEYED conv2d_s8() noexcept = default;
  TENLAY_KEYED conv2d_s8(conv2d_s8&&) noexcept = default;
  TENLAY_KEYED conv2d_s8& operator=(conv2d_s8&&) noexcept = default;
  TENLAY_KEYED ~conv2d_s8() = default;

 private:
  friend struct detail::scratch_operator<conv2d_s8>;
  friend class conv1d_s8;
  friend class linear_s8;
  friend class transposed_conv2d_s8;

  TENLAY_KEYED bool in_place() const noexcept { return state_.packed.home == home::in_place; }
  TENLAY_KEYED bool created() const noexcept { return packed_.held().start() != nullptr || in_place(); }

  TENLAY_KEYED status check_spares_constants(const detail::buffer& memory) const noexcept {
    return detail::check_spares_constants(state_.constants, detail::range_of(memory.start(), memory.size()));
  }

  template <class Memory>
  TENLAY_KEYED static result<conv2d_s8> create_in(const any_const_view& weights, const any_const_view& bias,
                                                  const requantization& scaling, const conv2d_params& params,
                                                  Memory memory) noexcept {
    const result<detail::conv_state> state =
        detail::check_conv_weights(weights, bias, scaling.views_, params, home::storage);
    TENLAY_TRY(state.status());
    conv2d_s8 conv;
    conv.state_ = *state;
    TENLAY_TRY(conv.packed_.acquire(memory, state->packed.storage_bytes, {}));
    TENLAY_TRY(conv.check_spares_constants(conv.packed_.held()));
    conv.state_.packed = detail::preferred_layout(state->packed);
    detail::store_conv(conv.state_, {params}, false, conv.packed_, [&](std::byte* start) {
      while (!detail::pack_conv(conv.state_, start)) conv.state_.packed = state->packed;
    });
    return conv;
  }

  template <class Memory>
  TENLAY_KEYED status run_in(const any_const_view& input, const any_view& output, Memory memory,
                             const executor& threads) const noexcept {
    return run_as(state_, input, output, memory, threads);
  }

  template <class Memory>
  TENLAY_KEYED status run_as(const detail::conv_state& state, const any_const_view& input, const any_view& output,
                             Memory memory, const executor& threads) const noexcept {
    if (!created()) return detail::not_created;
    const result<detail::conv_tiling> tiling = detail::plan_conv(state, input, output, threads);
    TENLAY_TRY(tiling.status());
    detail::buffer working;
    TENLAY_TRY(prepare_run(input, output, memory, tiling->scratch_bytes, working));
    detail::run_conv(state, *tiling, stored(), input, output, working.aligned(), threads);
    return {};
  }

  /// Gets the scratch, and checks that nothing that a run writes lies where it reads.
  template <class Memory>
  TENLAY_KEYED status prepare_run(const any_const_view& input, const any_view& output, Memory memory, std::size_t bytes,
                                  detail::buffer& working) const noexcept {
    TENLAY_TRY(detail::check_separate(input, output).about("output"));
    TENLAY_TRY(working.acquire(memory, bytes));
    TENLAY_TRY(detail::check_buffers(input, output, working, packed_.held()));
    if (!in_place() || output.size(0) == 0) return {};
    TENLAY_TRY(check_spares_constants(working));
    return detail::check_spares_constants(state_.constants, detail::range_of(output));
  }

  TENLAY_KEYED const std::byte* stored() const noexcept {
    return in_place() ? nullptr : packed_.bytes() + detail::conv_header_bytes;
  }

  detail::conv_state state_{};
  detail::packed_memory packed_;
};

}  // namespace tenlay
