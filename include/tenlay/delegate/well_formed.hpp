// What an operator must satisfy before any delegate's rules make sense.
#pragma once

#include <cstdint>

#include "tenlay/core/operator_spec.hpp"
#include "tenlay/delegate/detail/spec_facts.hpp"
#include "tenlay/delegate/detail/windows.hpp"
#include "tenlay/delegate/sources.hpp"
#include "tenlay/delegate/verdict.hpp"
#include "tenlay/layout/dim_order.hpp"

/// Returns the verdict from the enclosing function unless it accepts.
#define TENLAY_RETURN_UNLESS_ACCEPTED(...) \
  if (const ::tenlay::verdict tenlay_answer = (__VA_ARGS__); !tenlay_answer.accepted()) return tenlay_answer

namespace tenlay {
namespace malformed {

inline constexpr delegate_rule rank{
    "malformed.rank", "a shape has the operator's rank, and at most TENLAY_MAX_RANK sizes", rule_source::tenlay};
inline constexpr delegate_rule size{"malformed.size", "no size is negative, nor 0 where a window or a resize needs one",
                                    rule_source::tenlay};
inline constexpr delegate_rule overflow{"malformed.overflow", "element counts and padded sizes are below 2^63 - 1",
                                        rule_source::tenlay};
inline constexpr delegate_rule element_count{"malformed.element_count", "a view keeps the number of elements",
                                             rule_source::tenlay};
inline constexpr delegate_rule permutation{
    "malformed.permutation", "a permutation or an order names each axis exactly once", rule_source::tenlay};
inline constexpr delegate_rule axis{"malformed.axis", "each axis exists and is named once", rule_source::tenlay};
inline constexpr delegate_rule type{"malformed.dtype", "the dtype exists, and only i8 or u8 is packed, to 2 or 4 bits",
                                    rule_source::tenlay};
inline constexpr delegate_rule window{
    "malformed.window",
    "kernel, stride and dilation are at least 1, padding is at least 0, and an average is not dilated",
    rule_source::tenlay};
inline constexpr delegate_rule fit{
    "malformed.fit", "a kernel fits in the padded input, a slice in its input, and padding leaves an output",
    rule_source::tenlay};
inline constexpr delegate_rule groups{"malformed.groups", "the number of groups is at least 1 and divides the channels",
                                      rule_source::tenlay};
inline constexpr delegate_rule operands{"malformed.operands", "the operands' sizes agree", rule_source::tenlay};
inline constexpr delegate_rule strided{
    "malformed.strided", "a view declares a dim order, because delegates take dense tensors", rule_source::tenlay};

}  // namespace malformed

namespace detail {
inline namespace TENLAY_ISA_KEY {

constexpr verdict well_formed_shape(const dims& sizes) noexcept {
  if (!sizes.valid()) return verdict::reject(malformed::rank, sizes.check().actual(), max_rank);
  for (const std::int64_t size : sizes) {
    if (size < 0) return verdict::reject(malformed::size, size, 0);
  }
  return verdict::at_most(malformed::overflow, saturating_count(sizes), INT64_MAX - 1);
}

constexpr verdict check_no_size_is_zero(const delegate_rule& rule, const dims& sizes) noexcept {
  return has_no_elements(sizes) ? verdict::reject(rule, 0, 1) : verdict();
}

constexpr verdict check_rank_between(const delegate_rule& rule, const dims& sizes, int low, int high) noexcept {
  return verdict::at_least(rule, sizes.size(), low) & verdict::at_most(rule, sizes.size(), high);
}

constexpr verdict well_formed_axes(const dims& axes, int rank, const delegate_rule& rule) noexcept {
  if (!axes.valid()) return verdict::reject(rule);
  std::uint32_t seen = 0;
  for (const std::int64_t axis : axes) {
    if (axis < 0 || axis >= rank) return verdict::reject(rule, axis, axis < 0 ? 0 : rank - 1);
    if ((seen >> axis & 1U) != 0) return verdict::reject(rule);
    seen |= std::uint32_t{1} << axis;
  }
  return {};
}

constexpr verdict well_formed_permutation(const dims& permutation, int rank) noexcept {
  if (permutation.size() != rank) return verdict::reject(malformed::permutation, permutation.size(), rank);
  return well_formed_axes(permutation, rank, malformed::permutation);
}

constexpr verdict well_formed_window(const sliding_axis& axis) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(
      verdict::at_least(malformed::window, smaller(axis.kernel, smaller(axis.stride, axis.dilation)), 1) &
      verdict::at_least(malformed::window, smaller(axis.before, axis.after), 0));
  return verdict::at_most(malformed::overflow, larger(axis.padded(), axis.span()), INT64_MAX - 1);
}

constexpr verdict well_formed_conv_axis(const sliding_axis& axis, bool transposed, std::int64_t extra) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(well_formed_window(axis) & verdict::at_least(malformed::window, extra, 0));
  if (!transposed) return verdict::at_most(malformed::fit, axis.span(), axis.padded());
  return verdict::at_most(malformed::overflow, axis.transposed_output(extra), INT64_MAX - 1) &
         verdict::at_most(malformed::fit, axis.before + axis.after, axis.transposed_output(extra) - 1);
}

constexpr verdict well_formed_pool_axis(const sliding_axis& axis, const pool_spec& pool) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(well_formed_window(axis));
  const std::int64_t overhang = pool.params.ceil_mode ? axis.stride - 1 : 0;
  return verdict::at_most(malformed::window, pool.kind == pool_kind::average ? axis.dilation : 1, 1) &
         verdict::at_most(malformed::fit, axis.span(), saturating_sum(axis.padded(), overhang));
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

// Each rejects what describes no tensor or operator. A target's checks start with one of these.

/// Each accepts, or rejects under a rule of `malformed`.
constexpr verdict check_well_formed(const tensor_spec& tensor) noexcept {
  const bool packable = tensor.type == dtype::i8 || tensor.type == dtype::u8;
  const bool bits_fit = tensor.packed_bits == 0 || (packable && (tensor.packed_bits == 2 || tensor.packed_bits == 4));
  const int rank = tensor.sizes.size();
  const bool has_order = !tensor.order.empty() || !tensor.order.valid();
  return detail::well_formed_shape(tensor.sizes) & verdict::require(malformed::strided, tensor.dense) &
         verdict::require(malformed::type, size_of(tensor.type) != 0 && bits_fit) &
         (has_order ? detail::well_formed_permutation(tensor.order, rank) : verdict()) &
         (tensor.scales == granularity::per_channel
              ? detail::well_formed_axes({tensor.scale_axis}, rank, malformed::axis)
              : verdict());
}

constexpr verdict check_well_formed(const linear_spec& linear) noexcept {
  const dims& input = linear.input.sizes;
  const dims& weights = linear.weights.sizes;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(linear.input) & check_well_formed(linear.weights) &
                                verdict::at_least(malformed::rank, input.size(), 1) &
                                verdict::equal(malformed::rank, weights.size(), 2));
  return verdict::equal(malformed::operands, input[input.size() - 1], weights[1]);
}

constexpr verdict check_well_formed(const conv_spec& conv) noexcept {
  const dims& input = conv.input.sizes;
  const dims& weights = conv.weights.sizes;
  const std::int64_t groups = conv.params.groups;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(conv.input) & check_well_formed(conv.weights) &
                                detail::check_rank_between(malformed::rank, input, 3, 5) &
                                verdict::equal(malformed::rank, weights.size(), input.size()) &
                                detail::check_no_size_is_zero(malformed::size, input) &
                                detail::check_no_size_is_zero(malformed::size, weights) &
                                verdict::at_least(malformed::groups, groups, 1));
  return verdict::multiple_of(malformed::groups, input[1], groups) &
         verdict::multiple_of(malformed::groups, weights[0], groups) &
         verdict::equal(malformed::operands, input[1],
                        conv.transposed ? weights[0] : detail::saturating_product(weights[1], groups)) &
         (input.size() == 5 && !conv.transposed ? verdict::at_most(malformed::fit, weights[2], input[2]) : verdict()) &
         detail::well_formed_conv_axis(detail::rows_of(conv), conv.transposed, conv.output_padding.height) &
         detail::well_formed_conv_axis(detail::columns_of(conv), conv.transposed, conv.output_padding.width);
}

constexpr verdict check_well_formed(const pool_spec& pool) noexcept {
  return check_well_formed(pool.input) & verdict::equal(malformed::rank, pool.input.sizes.size(), 4) &
         detail::check_no_size_is_zero(malformed::size, pool.input.sizes) &
         detail::well_formed_pool_axis(detail::rows_of(pool), pool) &
         detail::well_formed_pool_axis(detail::columns_of(pool), pool);
}

constexpr verdict check_well_formed(const resize_spec& resize) noexcept {
  return check_well_formed(resize.input) & verdict::equal(malformed::rank, resize.input.sizes.size(), 4) &
         detail::check_no_size_is_zero(malformed::size, resize.input.sizes) &
         verdict::at_least(malformed::size, detail::smaller(resize.output.height, resize.output.width), 1);
}

constexpr verdict check_well_formed_view(const tensor_spec& input, const dims& output) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(input) & detail::well_formed_shape(output));
  return verdict::equal(malformed::element_count, detail::saturating_count(output),
                        detail::saturating_count(input.sizes));
}

constexpr verdict check_well_formed_permute(const tensor_spec& input, const dims& permutation) noexcept {
  return check_well_formed(input) & detail::well_formed_permutation(permutation, input.sizes.size());
}

/// For an elementwise operator. From the last axis back, the sizes are equal or one of them is 1.
constexpr verdict check_well_formed_broadcast(const tensor_spec& a, const tensor_spec& b) noexcept {
  verdict worst = check_well_formed(a) & check_well_formed(b);
  for (int i = a.sizes.size() - 1, j = b.sizes.size() - 1; i >= 0 && j >= 0; --i, --j) {
    if (a.sizes[i] != 1 && b.sizes[j] != 1) worst = worst & verdict::equal(malformed::operands, b.sizes[j], a.sizes[i]);
  }
  return worst;
}

/// `a` is ...,M,K and `b` is ...,K,N, whose leading sizes broadcast.
constexpr verdict check_well_formed_matmul(const tensor_spec& a, const tensor_spec& b) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(a) & check_well_formed(b) &
                                verdict::at_least(malformed::rank, detail::smaller(a.sizes.size(), b.sizes.size()), 2));
  return verdict::equal(malformed::operands, b.sizes[b.sizes.size() - 2], a.sizes[a.sizes.size() - 1]) &
         check_well_formed_broadcast({detail::batch_sizes(a), a.type}, {detail::batch_sizes(b), b.type});
}

/// For an operator, such as a sum or a flip, that acts along some axes.
constexpr verdict check_well_formed_axes(const tensor_spec& input, const dims& axes) noexcept {
  return check_well_formed(input) & detail::well_formed_axes(axes, input.sizes.size(), malformed::axis);
}

constexpr verdict check_well_formed(const unary_spec& unary) noexcept {
  return check_well_formed(unary.input) & verdict::require(malformed::type, size_of(unary.output_type) != 0);
}

constexpr verdict check_well_formed(const reduce_spec& reduce) noexcept {
  return check_well_formed_axes(reduce.input, reduce.axes) &
         verdict::require(malformed::axis, !detail::gives_position(reduce.kind) || reduce.axes.size() == 1);
}

constexpr verdict check_well_formed(const pad_spec& pad) noexcept {
  const dims& sizes = pad.input.sizes;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(pad.input) & detail::well_formed_shape(pad.before) &
                                detail::well_formed_shape(pad.after) &
                                verdict::equal(malformed::rank, pad.before.size(), sizes.size()) &
                                verdict::equal(malformed::rank, pad.after.size(), sizes.size()));
  return detail::well_formed_shape(detail::output_of(pad).sizes);
}

constexpr verdict check_well_formed(const slice_spec& slice) noexcept {
  const dims& sizes = slice.input.sizes;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(slice.input) & detail::well_formed_shape(slice.sizes) &
                                verdict::equal(malformed::rank, slice.sizes.size(), sizes.size()) &
                                verdict::equal(malformed::rank, slice.steps.size(), sizes.size()));
  verdict worst;
  for (int axis = 0; axis < sizes.size(); ++axis) {
    const std::int64_t step = detail::magnitude(detail::larger(slice.steps[axis], -INT64_MAX));
    if (slice.sizes[axis] > 0)
      worst = worst & verdict::at_most(malformed::fit, detail::saturating_product(slice.sizes[axis] - 1, step),
                                       sizes[axis] - 1);
  }
  return worst;
}

constexpr verdict check_well_formed(const concatenation_spec& joined) noexcept {
  return check_well_formed_axes(joined.output, {joined.axis}) & verdict::at_least(malformed::operands, joined.parts, 1);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
