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

constexpr result<dims> concatenation(const plan::node& node, const dims& sizes, const dims& next) noexcept {
  return concatenated_sizes(sizes, next, *resolve_axis(node.axis, sizes.size()));
}

}  // namespace sizes_of

/// In the order of `plan::op`.
inline constexpr node_rules node_table[] = {
    {plan::op::input, 0, 0, layout_need::planar, false, true, sizes_of::declared},
    {plan::op::constant, 0, 0, layout_need::planar, false, true, sizes_of::declared},
    {plan::op::output, 1, 1, layout_need::planar, false, false, sizes_of::unchanged},
    {plan::op::quantize, 1, 1, layout_need::either, false, true, sizes_of::unchanged},
    {plan::op::dequantize, 1, 1, layout_need::planar, false, true, sizes_of::unchanged},
    {plan::op::conv, 1, 1, layout_need::channels_last, true, false, sizes_of::conv},
    {plan::op::transposed_conv, 1, 1, layout_need::channels_last, true, false, sizes_of::conv},
    {plan::op::avg_pool, 1, 1, layout_need::channels_last, true, false, sizes_of::pool},
    {plan::op::max_pool, 1, 1, layout_need::channels_last, true, false, sizes_of::pool},
    {plan::op::global_avg_pool, 1, 1, layout_need::channels_last, true, false, sizes_of::global_pool},
    {plan::op::elementwise, 1, plan::max_inputs, layout_need::either, false, false, sizes_of::unchanged,
     sizes_of::broadcast},
    {plan::op::concatenate, 1, plan::max_inputs, layout_need::either, false, false, sizes_of::along_axis,
     sizes_of::concatenation},
    {plan::op::pad, 1, 1, layout_need::either, true, false, sizes_of::pad},
    {plan::op::softmax, 1, 1, layout_need::planar, false, false, sizes_of::along_axis},
    {plan::op::linear, 1, 1, layout_need::planar, false, false, sizes_of::linear},
    {plan::op::reshape, 1, 1, layout_need::planar, false, false, sizes_of::reshape},
    {plan::op::permute, 1, 1, layout_need::converts, false, false, sizes_of::permute},
    {plan::op::layout_copy, 1, 1, layout_need::either, false, false, sizes_of::unchanged},
    {plan::op::custom, 0, plan::max_inputs, layout_need::either, false, true, sizes_of::declared},
    {plan::op::slice, 1, 1, layout_need::either, false, false, sizes_of::slice},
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
