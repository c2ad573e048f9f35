// XNNPACK's elementwise operators, moves and reductions. On int8, those that it has only in float run between
// conversions, which it also takes.
#pragma once

#include <cstdint>

#include "tenlay/delegate/limits.hpp"
#include "tenlay/delegate/well_formed.hpp"
#include "tenlay/delegate/xnnpack/rules.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace xnn {

namespace rule = xnnpack::rule;

constexpr verdict check_type(dtype type, const xnnpack::options& switches) noexcept {
  constexpr dtype_set always{dtype::f32, dtype::f16, dtype::i8};
  return verdict::require(rule::dtype, always.contains(type) || (type == dtype::bf16 && switches.enable_bf16));
}

constexpr verdict check_operand(const tensor_spec& tensor, const xnnpack::options& switches) noexcept {
  return check_type(tensor.type, switches) & check_no_size_is_zero(rule::inputs, tensor.sizes) &
         verdict::at_most(rule::rank, tensor.sizes.size(), 6);
}

/// The partitioner takes an image that lies the same in both orders for contiguous, but the runtime follows its order.
constexpr verdict check_unambiguous(const dims& order, const dims& sizes) noexcept {
  const bool is_misread = order == channels_last_order(4) && !permute_moves_data(sizes, order);
  return verdict::require(rule::ambiguous_order, !is_misread || (sizes[1] == 1 && sizes[3] == 1));
}

/// For an operator on images, whose output has its input's order.
constexpr verdict check_images(const tensor_spec& input, const dims& output) noexcept {
  return verdict::require(rule::bf16, input.type != dtype::bf16) & check_unambiguous(input.order, input.sizes) &
         check_unambiguous(input.order, output);
}

}  // namespace xnn
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::xnnpack {
inline namespace TENLAY_ISA_KEY {

/// What any operator asks of each input. An int8 tensor stands for one that is dequantized on the way in.
constexpr verdict check_tensor(const tensor_spec& tensor, const options& switches = {}) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(tensor));
  const bool known_order = tensor.order.empty() ||
                           detail::lies_in_order(tensor, contiguous_order(tensor.sizes.size())) ||
                           detail::lies_in_order(tensor, channels_last_order(4));
  return detail::xnn::check_operand(tensor, switches) &
         verdict::require(rule::dim_order, known_order, outcome::needs_rewriting);
}

/// Serves for the other elementwise operators with two inputs, which broadcast.
constexpr verdict check_add(const tensor_spec& a, const tensor_spec& b, const options& switches = {}) noexcept {
  return check_well_formed_broadcast(a, b) & check_tensor(a, switches) & check_tensor(b, switches) &
         verdict::require(rule::inputs, a.type == b.type);
}

/// As in PyTorch, a size of -1 in `sizes` stands for what is left.
constexpr verdict check_view(const tensor_spec& input, const dims& sizes, const options& switches = {}) noexcept {
  dims output = sizes;
  int inferred = 0;
  for (std::int64_t& size : output) {
    if (size != -1) continue;
    size = 1;
    ++inferred;
  }
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(input) & detail::well_formed_shape(output) &
                                verdict::at_most(rule::copy, inferred, 1));
  const std::int64_t given = detail::saturating_count(output);
  const verdict form = inferred == 1 && given > 0 ? verdict::multiple_of(malformed::element_count,
                                                                         detail::saturating_count(input.sizes), given)
                                                  : check_well_formed_view(input, output);
  return form & check_tensor(input, switches) & verdict::at_most(rule::rank, output.size(), 6);
}

constexpr verdict check_permute(const tensor_spec& input, const dims& permutation,
                                const options& switches = {}) noexcept {
  return check_well_formed_permute(input, permutation) & check_tensor(input, switches) &
         verdict::at_least(rule::permute, input.sizes.size(), 1) &
         verdict::require(rule::permute, input.packed_bits == 0);
}

/// `_to_dim_order_copy`.
constexpr verdict check_copy(const tensor_spec& input, const tensor_spec& output,
                             const options& switches = {}) noexcept {
  return check_well_formed(input) & check_well_formed(output) &
         verdict::require(malformed::operands, input.sizes == output.sizes) & check_tensor(input, switches) &
         check_tensor(output, switches) & verdict::require(rule::copy, input.type == output.type);
}

/// `_clone_dim_order`.
constexpr verdict check_clone(const tensor_spec& input, const tensor_spec& output,
                              const options& switches = {}) noexcept {
  return check_copy(input, output, switches) &
         verdict::require(rule::copy, detail::order_of(input) == detail::order_of(output));
}

constexpr verdict check_binary(const binary_spec& binary, const options& switches = {}) noexcept {
  return check_add(binary.a, binary.b, switches);
}

constexpr verdict check_unary(const unary_spec& unary, const options& switches = {}) noexcept {
  const unary_function& function = unary.function;
  const tensor_spec output(unary.input.sizes, unary.output_type, unary.input.order);
  if (function.kind == unary_kind::cast) return check_copy(unary.input, output, switches);
  const bool is_gelu = function.is(activation::gelu) || function.is(activation::gelu_tanh);
  return check_tensor(unary.input, switches) & check_tensor(output, switches) &
         verdict::require(rule::op, function.kind != unary_kind::table && !(is_gelu && unary.input.type == dtype::f16));
}

constexpr verdict check_reduce(const reduce_spec& reduce, const options& switches = {}) noexcept {
  const dims& sizes = reduce.input.sizes;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(reduce) & verdict::require(rule::op, reduce.kind == reduction::mean) &
                                verdict::require(rule::mean, detail::is_over_pixels(reduce) && reduce.keep_axes));
  return check_tensor(reduce.input, switches) & detail::xnn::check_images(reduce.input, {sizes[0], sizes[1], 1, 1});
}

constexpr verdict check_softmax(const softmax_spec& softmax, const options& switches = {}) noexcept {
  const tensor_spec& input = softmax.input;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_axes(input, {softmax.axis}));
  const int rank = input.sizes.size();
  return verdict::require(rule::op, !softmax.logarithmic) & check_tensor(input, switches) &
         verdict::require(rule::bf16, input.type != dtype::bf16) &
         verdict::equal(rule::softmax, softmax.axis, rank - 1) &
         verdict::require(rule::softmax_order, detail::lies_in_order(input, contiguous_order(rank)));
}

constexpr verdict check_resize(const resize_spec& resize, const options& switches = {}) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(resize));
  const dims& sizes = resize.input.sizes;
  return verdict::require(rule::op, resize.mode == interpolation::bilinear) & check_tensor(resize.input, switches) &
         detail::xnn::check_images(resize.input, {sizes[0], sizes[1], resize.output.height, resize.output.width});
}

constexpr verdict check_slice(const slice_spec& slice, const options& switches = {}) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(slice));
  verdict worst = check_tensor(slice.input, switches) & detail::check_no_size_is_zero(rule::inputs, slice.sizes);
  for (const std::int64_t step : slice.steps) worst = worst & verdict::equal(rule::slice, step, 1);
  return worst;
}

constexpr verdict check_pad(const pad_spec& pad, const options& switches = {}) noexcept {
  return check_well_formed(pad) & verdict::require(rule::op, !pad.mode) & check_tensor(pad.input, switches);
}

constexpr verdict check_concatenation(const concatenation_spec& joined, const options& switches = {}) noexcept {
  return check_well_formed(joined) & check_tensor(joined.output, switches);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::xnnpack
