// What the planner knows of each kind of node: one row, whose sizes come from the operator's spec.
#pragma once

#include "tenlay/core/spec/concatenate.hpp"
#include "tenlay/core/spec/conv.hpp"
#include "tenlay/core/spec/linear.hpp"
#include "tenlay/core/spec/pad.hpp"
#include "tenlay/core/spec/pool.hpp"
#include "tenlay/core/spec/reshape.hpp"
#include "tenlay/core/spec/slice.hpp"
#include "tenlay/layout/dim_order.hpp"
#include "tenlay/plan/node.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

struct node_rules {
  plan::op kind;
  std::size_t least_inputs, most_inputs;
  layout_need layout;
  bool takes_image;   // N,C,H,W, for which N,C,L stands as N,C,1,L.
  bool has_own_type;  // Else it keeps that of its inputs, which must agree.
  result<dims> (*sizes)(const plan::node& node, const dims& first);
  plan::row_rule (*rows)(const plan::node& node);  // For N,C,H,W.
  /// What one more input makes of the sizes so far.
  result<dims> (*joined)(const plan::node& node, const dims& sizes, const dims& next) = nullptr;
};

namespace sizes_of {

constexpr result<dims> declared(const plan::node& node, const dims& /*input*/) noexcept { return node.numbers; }
constexpr result<dims> unchanged(const plan::node& /*node*/, const dims& input) noexcept { return input; }

/// Those of the weights.
constexpr result<dims> filters(const plan::node& node, const dims& image) noexcept {
  TENLAY_TRY(check_window(make_window(node.kernel, node.conv.stride, node.conv.dilation, node.conv.padding)));
  TENLAY_TRY(check_at_least(saturated<index_t>(node.channels), 1, "channels"));
  const index_t groups = node.conv.groups;
  TENLAY_TRY(check_at_least(groups, 1, "groups"));
  if (image[1] % groups != 0 || node.channels % groups != 0)
    return status(errc::shape_mismatch, "must divide the channels of both sides").about("groups").got(groups);
  return dims{node.channels, image[1] / groups, node.kernel.height, node.kernel.width};
}

constexpr result<dims> conv(const plan::node& node, const dims& image) noexcept {
  const result<dims> weights = filters(node, image);
  TENLAY_TRY(weights.status());
  const window sliding = window_of(*weights, node.conv);
  return node.kind == plan::op::conv ? conv_output_sizes(sliding, image[1], node.channels, image)
                                     : transposed_conv_output_sizes(sliding, node.output_padding, node.channels, image);
}

constexpr result<dims> pool(const plan::node& node, const dims& image) noexcept {
  TENLAY_TRY(check_pool(node.pool));
  return pool_output_sizes(node.pool, image);
}

constexpr result<dims> global_pool(const plan::node& /*node*/, const dims& image) noexcept {
  return dims{image[0], image[1], 1, 1};
}

constexpr result<dims> pad(const plan::node& node, const dims& image) noexcept {
  const padding2d& sides = node.conv.padding;
  return pad_output_sizes(image, {0, 0, sides.top, sides.left}, {0, 0, sides.bottom, sides.right});
}

constexpr result<dims> along_axis(const plan::node& node, const dims& input) noexcept {
  TENLAY_TRY(resolve_axis(node.axis, input.size()).status().about("axis"));
  return input;
}

constexpr result<dims> linear(const plan::node& node, const dims& input) noexcept {
  return layer_output_sizes(input, input.empty() ? 0 : input[input.size() - 1], node.channels);
}

constexpr result<dims> reshape(const plan::node& node, const dims& input) noexcept {
  return reshaped_sizes(input, node.numbers);
}

constexpr result<dims> permute(const plan::node& node, const dims& input) noexcept {
  TENLAY_TRY(check_dim_order(node.numbers, input.size()).about("axes"));
  return gathered(input, node.numbers);
}

constexpr result<dims> slice(const plan::node& node, const dims& input) noexcept {
  return sliced_sizes(input, node.starts, node.numbers, node.steps);
}

constexpr result<dims> broadcast(const plan::node& /*node*/, const dims& sizes, const dims& next) noexcept {
  return broadcast_sizes(sizes, next);
}

/// A convolution's second input is added to its output.
constexpr result<dims> residual(const plan::node& node, const dims& sizes, const dims& next) noexcept {
  TENLAY_TRY(check_rank(next.size(), 4));
  TENLAY_TRY(check_shape(next, sizes));
  const conv2d_params& params = node.conv;
  const index_t reach = (node.kernel.height - 1) * params.dilation.height;
  // A band of it gets the input's rows, and must have the output's among them.
  if (params.stride.height == 1 && params.padding.top == reach - params.padding.bottom) return sizes;
  return status(errc::unsupported, "a residual needs a convolution that keeps the height");
}

constexpr result<dims> concatenation(const plan::node& node, const dims& sizes, const dims& next) noexcept {
  return concatenated_sizes(sizes, next, *resolve_axis(node.axis, sizes.size()));
}

}  // namespace sizes_of

namespace rows_of_kind {

constexpr plan::row_rule sliding(row_window window) noexcept { return {plan::row_need::window, window}; }

constexpr plan::row_rule all(const plan::node& /*node*/) noexcept { return {}; }
constexpr plan::row_rule same(const plan::node& /*node*/) noexcept { return sliding({}); }
constexpr plan::row_rule summed(const plan::node& /*node*/) noexcept { return {plan::row_need::summed}; }
constexpr plan::row_rule declared(const plan::node& node) noexcept { return node.rows; }
constexpr plan::row_rule conversion(const plan::node& node) noexcept {
  return node.per_channel ? all(node) : same(node);
}
constexpr plan::row_rule pad(const plan::node& node) noexcept { return sliding({1, 1, node.conv.padding.top}); }
constexpr plan::row_rule pool(const plan::node& node) noexcept {
  return sliding(row_window_of(window_of(node.pool).height));
}

constexpr plan::row_rule conv(const plan::node& node) noexcept {
  return sliding(
      row_window_of(make_window(node.kernel, node.conv.stride, node.conv.dilation, node.conv.padding).height));
}

constexpr plan::row_rule along_axis(const plan::node& node) noexcept {
  return node.axis == row_axis || node.axis == row_axis - 4 ? all(node) : same(node);
}

}  // namespace rows_of_kind

/// In the order of `plan::op`.
inline constexpr node_rules node_table[] = {
    {plan::op::input, 0, 0, layout_need::planar, false, true, sizes_of::declared, rows_of_kind::all},
    {plan::op::constant, 0, 0, layout_need::planar, false, true, sizes_of::declared, rows_of_kind::all},
    {plan::op::output, 1, 1, layout_need::planar, false, false, sizes_of::unchanged, rows_of_kind::all},
    {plan::op::quantize, 1, 1, layout_need::either, false, true, sizes_of::unchanged, rows_of_kind::conversion},
    {plan::op::dequantize, 1, 1, layout_need::planar, false, true, sizes_of::unchanged, rows_of_kind::conversion},
    {plan::op::conv, 1, 2, layout_need::channels_last, true, false, sizes_of::conv, rows_of_kind::conv,
     sizes_of::residual},
    {plan::op::transposed_conv, 1, 1, layout_need::channels_last, true, false, sizes_of::conv, rows_of_kind::all},
    {plan::op::avg_pool, 1, 1, layout_need::channels_last, true, false, sizes_of::pool, rows_of_kind::pool},
    {plan::op::max_pool, 1, 1, layout_need::channels_last, true, false, sizes_of::pool, rows_of_kind::pool},
    {plan::op::global_avg_pool, 1, 1, layout_need::channels_last, true, false, sizes_of::global_pool,
     rows_of_kind::summed},
    {plan::op::elementwise, 1, plan::max_inputs, layout_need::either, false, false, sizes_of::unchanged,
     rows_of_kind::same, sizes_of::broadcast},
    {plan::op::concatenate, 1, plan::max_inputs, layout_need::either, false, false, sizes_of::along_axis,
     rows_of_kind::along_axis, sizes_of::concatenation},
    {plan::op::pad, 1, 1, layout_need::either, true, false, sizes_of::pad, rows_of_kind::pad},
    {plan::op::softmax, 1, 1, layout_need::planar, false, false, sizes_of::along_axis, rows_of_kind::along_axis},
    {plan::op::linear, 1, 1, layout_need::planar, false, false, sizes_of::linear, rows_of_kind::all},
    {plan::op::reshape, 1, 1, layout_need::planar, false, false, sizes_of::reshape, rows_of_kind::all},
    {plan::op::permute, 1, 1, layout_need::converts, false, false, sizes_of::permute, rows_of_kind::all},
    {plan::op::layout_copy, 1, 1, layout_need::either, false, false, sizes_of::unchanged, rows_of_kind::same},
    {plan::op::custom, 0, plan::max_inputs, layout_need::either, false, true, sizes_of::declared,
     rows_of_kind::declared},
    {plan::op::slice, 1, 1, layout_need::either, false, false, sizes_of::slice, rows_of_kind::all},
};

inline constexpr std::size_t node_kinds = sizeof(node_table) / sizeof(node_table[0]);

/// @pre the kind exists.
constexpr const node_rules& rules_of(plan::op kind) noexcept { return node_table[static_cast<std::size_t>(kind)]; }

static_assert([] {
  bool in_order = true;
  for (const node_rules& row : node_table) in_order = in_order && &rules_of(row.kind) == &row;
  return in_order;
}());

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
