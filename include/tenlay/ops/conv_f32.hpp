#pragma once

#include <string_view>

#include "tenlay/engine/conv_tiles/rows.hpp"
#include "tenlay/engine/float_conv/forms.hpp"
#include "tenlay/ops/no_tensor.hpp"

namespace tenlay {

/// output = clamp(convolution + bias + residual), summed in fp32 and narrowed at most once. Use it as `conv2d_f32`,
/// `conv1d_f32`, `transposed_conv2d_f32` or `linear_f32`. Each takes the sizes of its int8 namesake, and a member that
/// `conv2d_s8` also has means what it does there.
///
/// The input, the residual and the output are each f32 or bf16, in any layout. A created one is immutable, so threads
/// may share it. A call that fails writes nothing. docs/floats.md gives the error bounds.
template <class Form>
class basic_conv_f32 {
  using home = detail::weights_home;

 public:
  using params_type = typename Form::params_type;

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> storage_bytes(
      const dims& weight_sizes, const params_type& params = {}) noexcept {
    const result<detail::float_conv_state> state = describe(weight_sizes, params, home::storage);
    TENLAY_TRY(state.status());
    return state->packed.storage_bytes;
  }

  /// @param weights f32, bf16 or f16. @param bias One of those for each output channel, or `no_bias`.
  TENLAY_KEYED static result<basic_conv_f32> create(const any_const_view& weights, const any_const_view& bias,
                                                    const params_type& params, storage memory) noexcept {
    return create_in(weights, bias, params, memory);
  }

  TENLAY_KEYED static result<basic_conv_f32> create(const any_const_view& weights, const any_const_view& bias = no_bias,
                                                    const params_type& params = {}) noexcept {
    return create_in(weights, bias, params, detail::buffer::heap{});
  }

  /// It never uses Winograd's method, and is fastest if `kept` is the weights' own dtype.
  TENLAY_KEYED static result<basic_conv_f32> create_in_place(kept_view weights, kept_view bias = no_bias,
                                                             const params_type& params = {}) noexcept {
    return prepared(weights, bias, params, home::in_place);
  }

  TENLAY_KEYED packed_weights packed() const noexcept { return packed_.weights(); }

  TENLAY_KEYED static result<basic_conv_f32> from_packed(packed_weights saved) noexcept {
    basic_conv_f32 made;
    TENLAY_TRY(made.map(saved).about("packed weights"));
    return made;
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (!created()) return detail::not_created;
    return sizes_for(state_.packed, output_padding_, input_sizes);
  }

  TENLAY_KEYED std::size_t scratch_bytes(const any_const_view& input, const any_view& output,
                                         const executor& threads = {}) const noexcept {
    return scratch_bytes(input, no_tensor, output, threads);
  }

  TENLAY_KEYED std::size_t scratch_bytes(const any_const_view& input, const any_const_view& residual,
                                         const any_view& output, const executor& threads = {}) const noexcept {
    const views sides{input, residual, output};
    return check(sides).ok() ? plan(state_, sides, threads)->scratch_bytes : 0;
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound(const dims& weight_sizes,
                                                                                const params_type& params,
                                                                                const dims& input_sizes,
                                                                                int concurrency = 1) noexcept {
    return bound(weight_sizes, params, home::storage, input_sizes, concurrency);
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound_in_place(const dims& weight_sizes,
                                                                                         const params_type& params,
                                                                                         const dims& input_sizes,
                                                                                         int concurrency = 1) noexcept {
    return bound(weight_sizes, params, home::in_place, input_sizes, concurrency);
  }

  /// Never allocates. @param residual Of the output's sizes, or `no_tensor`. It may be the same view as the output.
  TENLAY_KEYED status run(const any_const_view& input, const any_const_view& residual, const any_view& output,
                          scratch memory, const executor& threads = {}) const noexcept {
    TENLAY_TRY(check({input, residual, output}));
    return run_as(state_, {input, residual, output}, memory, threads);
  }

  /// The same, with scratch that it allocates for the call.
  TENLAY_KEYED status run(const any_const_view& input, const any_const_view& residual, const any_view& output,
                          const executor& threads = {}) const noexcept {
    TENLAY_TRY(check({input, residual, output}));
    return run_as(state_, {input, residual, output}, detail::buffer::heap{}, threads);
  }

  /// The same two, with no residual.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output, scratch memory,
                          const executor& threads = {}) const noexcept {
    return run(input, no_tensor, output, memory, threads);
  }

  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    return run(input, no_tensor, output, threads);
  }

  /// For a runner, whose network and plan made the checks.
  TENLAY_KEYED void run(detail::unchecked_t /*tag*/, const any_const_view& input, const any_const_view& residual,
                        const any_view& output, scratch memory, const executor& threads) const noexcept {
    const views sides{input, residual, output};
    launch(state_, *plan(state_, sides, threads), sides, detail::aligned_up(memory.data, detail::cache_line), threads);
  }

  /// This and the next three are for `conv2d_f32`.
  TENLAY_KEYED row_span input_rows(row_span outputs, index_t input_height) const noexcept {
    static_assert(has_rows, "tenlay: only conv2d_f32 runs in bands of rows");
    return detail::row_window_of(state_.packed.sliding.height).input_rows(outputs, input_height);
  }

  /// It never uses Winograd's method. @param residual Just the output's rows.
  TENLAY_KEYED status run_rows(const any_const_view& input, const any_const_view& residual, const any_view& output,
                               band place, scratch memory, const executor& threads = {}) const noexcept {
    TENLAY_TRY(detail::check_float_band(*this, input, output, place));
    TENLAY_TRY(check_residual(residual, output));
    detail::float_conv_state own = state_;
    own.packed = without_winograd(own.packed);
    detail::window_axis& height = own.packed.sliding.height;
    height = detail::for_band(height, {place.first_row, output.size(detail::row_axis)}, place.input_height);
    return run_as(own, {input, residual, output}, memory, threads);
  }

  TENLAY_KEYED status run_rows(const any_const_view& input, const any_view& output, band place, scratch memory,
                               const executor& threads = {}) const noexcept {
    return run_rows(input, no_tensor, output, place, memory, threads);
  }

  TENLAY_KEYED std::size_t scratch_bytes_for_rows(const dims& output_sizes,
                                                  const executor& threads = {}) const noexcept {
    static_assert(has_rows, "tenlay: only conv2d_f32 runs in bands of rows");
    if (!created() || !detail::check_sizes(output_sizes, 4).ok() || detail::has_no_elements(output_sizes)) return 0;
    return tile_float_conv(without_winograd(state_.packed), output_sizes, detail::any_layouts, threads.concurrency())
        ->scratch_bytes;
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return created() ? kernel_name_of(state_.packed) : ""; }

  /// An operator that refuses to run.
  TENLAY_KEYED basic_conv_f32() noexcept = default;
  TENLAY_KEYED basic_conv_f32(basic_conv_f32&&) noexcept = default;
  TENLAY_KEYED basic_conv_f32& operator=(basic_conv_f32&&) noexcept = default;
  TENLAY_KEYED ~basic_conv_f32() = default;

 private:
  using views = detail::float_conv_views;
  static constexpr bool has_rows = Form::rank == 4 && !Form::is_transposed;

  TENLAY_KEYED bool in_place() const noexcept { return state_.packed.home == home::in_place; }
  TENLAY_KEYED bool created() const noexcept { return packed_.held().start() != nullptr || in_place(); }

  TENLAY_KEYED static constexpr status renumbered(const status& outcome) noexcept {
    return Form::rank == 3 ? detail::about_row(outcome) : outcome;
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<detail::float_conv_state> describe(const dims& weight_sizes,
                                                                                        const params_type& params,
                                                                                        home where) noexcept {
    TENLAY_TRY(detail::check_sizes(weight_sizes, Form::rank).about("weights"));
    const result<detail::float_conv_state> state = detail::describe_float_conv(
        detail::as_rank_four(weight_sizes, 1), Form::as_conv(params), Form::is_transposed, where);
    TENLAY_TRY(renumbered(state.status()));
    return state;
  }

  TENLAY_KEYED static constexpr result<dims> sizes_for(const detail::conv_shape& shape, size2d output_padding,
                                                       const dims& input) noexcept {
    if constexpr (Form::rank == 2) return detail::layer_output_sizes(input, shape.inputs, shape.outputs);
    TENLAY_TRY(detail::check_sizes(input, Form::rank).about("input"));
    TENLAY_TRY(detail::check_size(1, input[1], shape.inputs).about("input"));
    if constexpr (Form::is_transposed)
      return transposed_conv_output_sizes(shape.sliding, output_padding, shape.outputs, input);
    const result<dims> sizes = window_output_sizes(shape.sliding, detail::as_rank_four(input, 1), shape.outputs);
    TENLAY_TRY(renumbered(sizes.status()));
    return Form::rank == 4 ? *sizes : dims{(*sizes)[0], (*sizes)[1], (*sizes)[3]};
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> bound(const dims& weight_sizes,
                                                                        const params_type& params, home where,
                                                                        const dims& input, int concurrency) noexcept {
    const result<detail::float_conv_state> state = describe(weight_sizes, params, where);
    TENLAY_TRY(state.status());
    const result<dims> sizes = sizes_for(state->packed, Form::as_conv(params).output_padding, input);
    TENLAY_TRY(sizes.status());
    TENLAY_TRY(detail::check_sizes(*sizes).about("output"));
    const dims images =
        Form::rank == 2
            ? detail::row_image_sizes(detail::saturating_count(*sizes, 0, sizes->size() - 1), state->packed.outputs)
            : detail::as_rank_four(*sizes, 1);
    const result<detail::float_conv_tiling> tiling =
        plan_float_conv(*state, images, detail::any_layouts, detail::larger(concurrency, 1));
    TENLAY_TRY(tiling.status());
    return tiling->scratch_bytes;
  }

  /// With nothing packed yet.
  TENLAY_KEYED static result<basic_conv_f32> prepared(const any_const_view& weights, const any_const_view& bias,
                                                      const params_type& params, home where) noexcept {
    TENLAY_TRY(detail::check_stored_floats(weights).about("weights"));
    const result<detail::float_conv_state> state = describe(weights.sizes(), params, where);
    TENLAY_TRY(state.status());
    if (!detail::is_absent(bias)) TENLAY_TRY(detail::check_stored_floats(bias).about("bias"));
    TENLAY_TRY(detail::check_bias(bias, bias.dtype(), state->packed.outputs));
    basic_conv_f32 made;
    made.state_ = *state;
    made.state_.constants = detail::float_constants_in(detail::as_rank_four(weights), bias);
    made.output_padding_ = Form::as_conv(params).output_padding;
    return made;
  }

  template <class Memory>
  TENLAY_KEYED static result<basic_conv_f32> create_in(const any_const_view& weights, const any_const_view& bias,
                                                       const params_type& params, Memory memory) noexcept {
    result<basic_conv_f32> made = prepared(weights, bias, params, home::storage);
    TENLAY_TRY(made.status());
    const detail::float_conv_weights& layout = made->state_.packed;
    detail::packed_memory& packed = made->packed_;
    TENLAY_TRY(packed.acquire(memory, layout.storage_bytes, {&weights, &bias}));
    detail::fill_bytes(packed.room(), 0, static_cast<index_t>(packed.weights().size));  // No stray byte is ever saved.
    detail::write(packed.room() + detail::packed_label_bytes, detail::origin_of<Form>(layout, Form::as_conv(params)));
    pack_float_conv(made->state_, packed.room() + detail::conv_header_bytes);
    packed.seal(layout.kernel->name, {layout.outputs, layout.inputs, layout.groups, made->state_.clamp});
    made->state_.constants = {};
    return made;
  }

  TENLAY_KEYED status map(packed_weights saved) noexcept {
    const result<detail::packed_layer> label = detail::read_label(saved);
    TENLAY_TRY(label.status());
    if (saved.size < detail::conv_header_bytes) return detail::damaged_weights;
    const auto origin =
        detail::read<detail::float_conv_origin>(static_cast<const std::byte*>(saved.data) + detail::packed_label_bytes);
    if (origin.rank != Form::rank || (origin.is_transposed != 0) != Form::is_transposed) return detail::foreign_weights;
    const transposed_conv2d_f32_params params = params_in(origin, label->clamp);
    const auto state =
        detail::describe_float_conv(dims(origin.geometry.weight_sizes, 4), params, Form::is_transposed, home::storage);
    if (!state.ok()) return detail::foreign_weights;
    state_ = *state;
    output_padding_ = params.output_padding;
    return packed_.map(saved, result<detail::float_conv_weights>(state->packed));
  }

  TENLAY_KEYED static status check_residual(const any_const_view& residual, const any_view& output) noexcept {
    if (detail::is_absent(residual)) return {};
    TENLAY_TRY(detail::check_floats(residual).about("residual"));
    return detail::check_shape(residual.sizes(), output.sizes()).about("residual");
  }

  TENLAY_KEYED status check(const views& sides) const noexcept {
    TENLAY_TRY(detail::check_floats(sides.input).about("input"));
    TENLAY_TRY(detail::check_float_output(sides.output, output_sizes(sides.input.sizes())));
    return check_residual(sides.residual, sides.output);
  }

  /// Calls visit(views) for each batch of images that the tensors make, or with `only_first` for one of them.
  template <class Visit>
  TENLAY_KEYED static void for_each_batch(const views& sides, bool only_first, const Visit& visit) noexcept {
    if constexpr (Form::rank == 4) {
      visit(sides);
    } else if constexpr (Form::rank == 3) {
      visit({detail::as_rank_four(sides.input), detail::as_rank_four(sides.residual),
             detail::as_rank_four(sides.output)});
    } else {
      const bool adds = !detail::is_absent(sides.residual);
      const auto rows = detail::row_loops(sides.input, adds ? sides.residual : sides.input, sides.output);
      for (index_t turn = 0; turn < (only_first ? 1 : rows.turns(2)); ++turn)
        visit({as_images(sides.input, rows, 0, turn), adds ? as_images(sides.residual, rows, 1, turn) : no_tensor,
               as_images(sides.output, rows, 2, turn)});
    }
  }

  TENLAY_KEYED static result<detail::float_conv_tiling> plan(const detail::float_conv_state& state, const views& sides,
                                                             const executor& threads) noexcept {
    result<detail::float_conv_tiling> tiling = detail::float_conv_tiling{};
    if (detail::has_no_elements(sides.output.sizes())) return tiling;
    for_each_batch(sides, true, [&](const views& images) {
      tiling = plan_float_conv(state, images.output.sizes(), route_for(state.packed, images),
                               {threads.concurrency(), threads.is_awake()});
    });
    return tiling;
  }

  /// That nothing that a run writes lies where it reads.
  TENLAY_KEYED status check_apart(const views& sides, const detail::buffer& working) const noexcept {
    TENLAY_TRY(detail::check_separate(sides.input, sides.output).about("output"));
    TENLAY_TRY(detail::check_buffers(sides.input, sides.output, working, packed_.held()));
    if (!detail::is_absent(sides.residual)) {
      TENLAY_TRY(detail::check_operand(sides.residual, sides.output));
      TENLAY_TRY(detail::check_outside(sides.residual, working).about("residual"));
    }
    if (!in_place()) return {};
    for (const auto written : {detail::range_of(sides.output), detail::range_of(working.start(), working.size())})
      TENLAY_TRY(detail::check_spares(state_.constants.spans, {"weights", "bias"}, written));
    return {};
  }

  template <class Memory>
  TENLAY_KEYED status run_as(const detail::float_conv_state& state, const views& sides, Memory memory,
                             const executor& threads) const noexcept {
    if (detail::has_no_elements(sides.output.sizes())) return {};
    const result<detail::float_conv_tiling> tiling = plan(state, sides, threads);
    TENLAY_TRY(tiling.status());
    detail::buffer working;
    TENLAY_TRY(working.acquire(memory, tiling->scratch_bytes));
    TENLAY_TRY(check_apart(sides, working));
    launch(state, *tiling, sides, working.aligned(), threads);
    return {};
  }

  TENLAY_KEYED void launch(const detail::float_conv_state& state, const detail::float_conv_tiling& tiling,
                           const views& sides, std::byte* memory, const executor& threads) const noexcept {
    const std::byte* const stored = in_place() ? nullptr : packed_.bytes() + detail::conv_header_bytes;
    for_each_batch(sides, false,
                   [&](const views& images) { run_float_conv(state, tiling, stored, images, memory, threads); });
  }

  detail::float_conv_state state_{};
  size2d output_padding_{};
  detail::packed_memory packed_;
};

/// Dense, grouped or depthwise, from N,C,H,W with O,I,H,W weights.
using conv2d_f32 = basic_conv_f32<detail::conv2d_form>;
/// From N,C,L with O,I,K weights.
using conv1d_f32 = basic_conv_f32<detail::conv1d_form>;
/// Its weights are O,I,H,W too, and a stride is at most 256.
using transposed_conv2d_f32 = basic_conv_f32<detail::transposed_conv2d_form>;
/// From ...,in to ...,out with weights of sizes out,in.
using linear_f32 = basic_conv_f32<detail::linear_form>;

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/float_conv/run.hpp"
#endif
