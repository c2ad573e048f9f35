// The Cortex-M backend's elementwise operators, moves and reductions.
#pragma once

#include <cstdint>

#include "tenlay/delegate/cortex_m/products.hpp"

namespace tenlay::cortex_m {
inline namespace TENLAY_ISA_KEY {

/// Serves for a sub and a mul too. `shifts` are those of the two inputs and the output, where they are known.
constexpr verdict check_add(const tensor_spec& a, const tensor_spec& b, const dims& shifts = {}) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_broadcast(a, b) &
                                verdict::require(malformed::operands, shifts.valid()));
  verdict worst = detail::cm::check_activations(a) & detail::cm::check_activations(b);
  for (const std::int64_t shift : shifts) {
    worst = worst & verdict::at_least(rule::add_shift, shift, -31) & verdict::at_most(rule::add_shift, shift, 31);
  }
  if (a.sizes == b.sizes)
    return worst & verdict::require(rule::add_order, detail::lies_in_order(a, detail::order_of(b)));
  const auto broadcasts = [](const tensor_spec& channels, const tensor_spec& image) {
    return detail::cm::counts_as_channels_last(image) && channels.sizes == dims{1, image.sizes[1], 1, 1};
  };
  return worst & verdict::require(rule::add, broadcasts(a, b) || broadcasts(b, a));
}

constexpr verdict check_permute(const tensor_spec& input, const dims& permutation) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_permute(input, permutation));
  const int rank = input.sizes.size();
  const dims identity = contiguous_order(rank);
  return detail::cm::check_activations(input) & detail::check_rank_between(rule::transpose, input.sizes, 1, 4) &
         verdict::require(rule::transpose, detail::lies_in_order(input, identity)) &
         verdict::require(rule::transpose_identity, rank % 2 == 1 || permutation != identity, outcome::needs_rewriting);
}

constexpr verdict check_binary(const binary_spec& binary) noexcept {
  const tensor_spec& a = binary.a;
  const tensor_spec& b = binary.b;
  if (binary.kind <= binary_kind::mul) return check_add(a, b);
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_broadcast(a, b));
  const bool pairs_by_address = a.sizes == b.sizes;
  const verdict order =
      verdict::require(rule::add_order, !pairs_by_address || detail::lies_in_order(a, detail::order_of(b)));
  if (binary.kind == binary_kind::div)
    return verdict::require(rule::div,
                            pairs_by_address && a.type == b.type && (a.type == dtype::i8 || a.type == dtype::i16)) &
           order;
  const auto fits = [&](const tensor_spec& side) {
    const int rank = side.sizes.size();
    return rank <= 4 && (pairs_by_address || detail::lies_in_order(side, contiguous_order(rank)));
  };
  return verdict::require(rule::op, binary.kind == binary_kind::minimum || binary.kind == binary_kind::maximum) &
         detail::cm::check_activations(a) & detail::cm::check_activations(b) &
         verdict::require(rule::extremum, !binary.rescales && fits(a) && fits(b)) & order;
}

/// A clamp, a hard sigmoid or a hard swish needs rewriting: its bounds run only as part of the layer before it.
constexpr verdict check_unary(const unary_spec& unary) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(unary));
  const unary_function& function = unary.function;
  if (function.kind == unary_kind::requantize) {
    constexpr dtype_set convertible{dtype::f32, dtype::i8, dtype::i16};
    return verdict::require(rule::dtype,
                            convertible.contains(unary.input.type) && convertible.contains(unary.output_type));
  }
  const bool is_clamp = function.kind == unary_kind::clamp || function.is(activation::hard_sigmoid) ||
                        function.is(activation::hard_swish);
  bool has_kernel = is_clamp;
  for (const activation listed : {activation::logistic, activation::tanh, activation::silu, activation::gelu,
                                  activation::gelu_tanh, activation::log, activation::sqrt, activation::rsqrt})
    has_kernel = has_kernel || function.is(listed);
  return detail::cm::check_activations(unary.input) & verdict::require(rule::op, has_kernel) &
         verdict::require(rule::clamp, !is_clamp, outcome::needs_rewriting);
}

constexpr verdict check_softmax(const softmax_spec& softmax) noexcept {
  const tensor_spec& input = softmax.input;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_axes(input, {softmax.axis}));
  const int rank = input.sizes.size();
  // The quantizer looks at the output, which is contiguous.
  const bool seems_channels_last = detail::cm::counts_as_channels_last({input.sizes, input.type});
  return verdict::require(rule::op, !softmax.logarithmic) & detail::cm::check_activations(input) &
         verdict::equal(rule::softmax, softmax.axis, seems_channels_last ? 1 : rank - 1) &
         verdict::require(rule::softmax_kernel,
                          softmax.axis == rank - 1 && detail::lies_in_order(input, contiguous_order(rank)));
}

/// A mean runs as an average pool.
constexpr verdict check_reduce(const reduce_spec& reduce, layout contract = layout::legacy) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(reduce) & verdict::require(rule::op, reduce.kind == reduction::mean));
  return verdict::require(rule::mean, detail::is_over_pixels(reduce)) & detail::cm::check_activations(reduce.input) &
         detail::cm::check_image_layout(reduce.input, contract);
}

constexpr verdict check_pad(const pad_spec& pad) noexcept {
  return check_well_formed(pad) & detail::cm::check_activations(pad.input) & verdict::require(rule::pad, !pad.mode) &
         detail::check_rank_between(rule::pad, pad.input.sizes, 1, 4);
}

/// It needs no kernel.
constexpr verdict check_view(const tensor_spec& input, const dims& output) noexcept {
  return check_well_formed_view(input, output);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::cortex_m
