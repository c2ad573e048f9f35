// The parts of nodes and specs that several layers share.
#pragma once

#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/core/spec/reduce.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/net/schedule.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// The node, if the first input is int8 and the rest of the layer passed its own check.
constexpr result<plan::node> int8_node(net::input_list inputs, const plan::node& node,
                                       const status& checked = {}) noexcept {
  TENLAY_TRY(check_dtype(inputs[0].type, dtype::i8).about("input"));
  TENLAY_TRY(checked);
  return node;
}

/// A `plan::custom` node of this dtype, with the sizes that the layer's operator gives for these.
template <class Layer, class... Sizes>
result<plan::node> custom_node(const Layer& settings, dtype type, layout_need layout, const Sizes&... sizes) noexcept {
  const result<typename Layer::operator_type> made = settings.create_in_place();
  TENLAY_TRY(made.status());
  const result<dims> output = made->output_sizes(sizes...);
  TENLAY_TRY(output.status());
  return plan::custom("", {}, *output, type, layout);
}

/// The same for a layer of int8 inputs.
template <class Layer, class... Sizes>
result<plan::node> node_by_operator(const Layer& settings, net::input_list inputs, layout_need layout,
                                    const Sizes&... sizes) noexcept {
  for (const plan::planned_tensor& input : inputs) TENLAY_TRY(check_dtype(input.type, dtype::i8).about("input"));
  return custom_node(settings, dtype::i8, layout, sizes...);
}

/// And for a layer of one float input.
template <class Layer>
result<plan::node> float_node(const Layer& settings, const plan::planned_tensor& input, layout_need layout) noexcept {
  TENLAY_TRY(check_float_type(input.type).about("input"));
  return custom_node(settings, input.type, layout, input.sizes);
}

/// A spec has a transposed convolution's weights as PyTorch does.
constexpr dims transposed_spec_sizes(const dims& weights, const dims& input, index_t groups) noexcept {
  dims sizes = input.size() == 3 ? erased(weights, 2) : weights;
  sizes[0] = input[1];
  sizes[1] = weights[0] / groups;
  return sizes;
}

/// Layers that map each line along an axis like it innermost.
constexpr layout_need layout_for_lines(int axis) noexcept {
  return axis == 1 ? layout_need::channels_last : layout_need::planar;
}

/// The last two inputs of a layer norm along this axis, which is sound.
inline status check_affine_inputs(net::input_list inputs, int axis) noexcept {
  for (int i = 1; i < 3; ++i) {
    const char* const which = i == 1 ? "gains" : "offsets";
    TENLAY_TRY(check_dtype(inputs[i].type, dtype::f32).about(which));
    TENLAY_TRY(check_shape(inputs[i].sizes, {inputs[0].sizes[*line_axis(axis, inputs[0].sizes)]}).about(which));
  }
  return {};
}

/// Gives a reduction's node its rows, and the dtype of positions.
inline result<plan::node> reduction_node(result<plan::node> made, const reduce_params& params, int rank,
                                         dtype positions) noexcept {
  if (sums_images(params, rank)) made->rows.need = plan::row_need::summed;
  if (keeps_pixels(params, rank)) made->rows.need = plan::row_need::window;
  if (!gives_position(params.kind)) return made;
  if (positions != dtype::i64) TENLAY_TRY(check_dtype(positions, dtype::i32).about("positions"));
  made->type = positions;
  return made;
}

constexpr reduce_spec spec_of(const reduce_params& params, const tensor_spec& input) noexcept {
  return {params.kind, input, reduced_axes(params.axes, input.sizes.size()), params.keep_axes};
}

template <class Operator>
status run_reduction(const Operator& made, const net::call& with) noexcept {
  const any_const_view input = with.input();
  const any_view output = with.output();
  return with.sums_rows() ? made.run_rows(input, output, with.place(), with.memory(), with.threads())
                          : made.run(input, output, with.threads());
}

/// A spec has a row as an image of height 1.
constexpr tensor_spec as_image_spec(tensor_spec input) noexcept {
  if (input.sizes.size() == 3) input.sizes = inserted(input.sizes, 2, 1);
  return input;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
