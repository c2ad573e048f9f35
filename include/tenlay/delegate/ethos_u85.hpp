// What Arm's compiler places on an Ethos-U85, from the TOSA that ExecuTorch would write. Not checked on an NPU.
//
// It decomposes any kernel, stride or dilation that the NPU lacks, so few operators have a limit of their own.
#pragma once

#include <cstdint>

#include "tenlay/delegate/arm.hpp"
#include "tenlay/delegate/detail/vela_windows.hpp"
#include "tenlay/delegate/tosa.hpp"

namespace tenlay::ethos_u85 {
namespace rule {

inline constexpr delegate_rule dtype{"u85.dtype", "a tensor is of bool, int8, uint8, int16, int32 or int64",
                                     rule_source::vela};
inline constexpr delegate_rule channels{
    "u85.channels", "a pool, or a group of a convolution, has at most 65536 input channels", rule_source::vela};
inline constexpr delegate_rule conv{
    "u85.conv", "a channel's absolute weights sum to at most 8323072, and its bias fits in 40 bits", rule_source::vela};
inline constexpr delegate_rule variable_weights{
    "u85.variable_weights", "weights that are not constant are not transposed, and have at most 65536 output channels",
    rule_source::vela};
inline constexpr delegate_rule tconv{
    "u85.tconv",
    "padding does not crop a transposed convolution's output to fewer rows or columns than its stride, unless to one",
    rule_source::vela};
inline constexpr delegate_rule window_dtype{
    "u85.window.dtype",
    "a convolution, a pool, a product, a resize or a table has int8 or int16 input, and weights are int8",
    rule_source::tosa};

}  // namespace rule
}  // namespace tenlay::ethos_u85

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace u85 {

inline constexpr dtype_set tensor_types{dtype::boolean, dtype::i8, dtype::u8, dtype::i16, dtype::i32, dtype::i64};

constexpr verdict check_narrow(const tensor_spec& input) noexcept {
  return verdict::require(ethos_u85::rule::window_dtype, (input.type == dtype::i8 || input.type == dtype::i16) &&
                                                             input.scales != granularity::per_inference);
}

/// Vela makes a convolution for each remainder by the stride, and fails on one that has nothing to write.
constexpr verdict check_phases(const conv_spec& conv) noexcept {
  const dims output = output_sizes(conv);
  const auto check = [](const sliding_axis& axis, std::int64_t size) {
    return axis.before == 0 || size == 1 ? verdict() : verdict::at_least(ethos_u85::rule::tconv, size, axis.stride);
  };
  return conv.transposed ? check(rows_of(conv), output[2]) & check(columns_of(conv), output[3]) : verdict();
}

}  // namespace u85
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::ethos_u85 {
inline namespace TENLAY_ISA_KEY {

/// What any operator asks of each of its tensors.
constexpr verdict check_tensor(const tensor_spec& tensor) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(tensor));
  return detail::check_arm_rank(tensor.sizes) &
         verdict::require(rule::dtype, detail::u85::tensor_types.contains(tensor.type)) &
         detail::tosa::check_level(tensor.sizes, tensor.type);
}

constexpr verdict check_view(const tensor_spec& input, const dims& output) noexcept {
  return check_well_formed_view(input, output) & check_tensor(input) & detail::check_arm_rank(output);
}

constexpr verdict check_permute(const tensor_spec& input, const dims& permutation) noexcept {
  return check_well_formed_permute(input, permutation) & check_tensor(input);
}

constexpr verdict check_flip(const tensor_spec& input, const dims& axes) noexcept {
  return check_well_formed_axes(input, axes) & check_tensor(input);
}

constexpr verdict check_slice(const slice_spec& slice) noexcept {
  return check_well_formed(slice) & check_tensor(slice.input) & check_tensor({slice.sizes, slice.input.type});
}

constexpr verdict check_pad(const pad_spec& pad) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(pad));
  return check_tensor(detail::output_of(pad));
}

constexpr verdict check_concatenation(const concatenation_spec& joined) noexcept {
  return check_well_formed(joined) & check_tensor(joined.output);
}

constexpr verdict check_conv(const conv_spec& conv) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(conv));
  const bool may_vary = !conv.transposed && detail::output_channels(conv) <= detail::ethos_axis_limit;
  return detail::u85::check_narrow(conv.input) & verdict::require(rule::window_dtype, conv.weights.type == dtype::i8) &
         detail::check_arm_conv(conv) & detail::u85::check_phases(conv) &
         verdict::at_most(rule::channels, detail::channels_at_once(conv), detail::ethos_axis_limit) &
         verdict::require(rule::variable_weights, conv.constant_weights || may_vary) &
         detail::check_vela_weights(rule::conv, conv) & detail::tosa::check_tensors(conv);
}

constexpr verdict check_linear(const linear_spec& linear) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(linear) & detail::check_arm_rank(linear.input.sizes));
  return check_conv(detail::as_pointwise_conv(linear));
}

constexpr verdict check_pool(const pool_spec& pool) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(pool));
  return detail::u85::check_narrow(pool.input) & detail::check_arm_pool(pool) &
         verdict::at_most(rule::channels, pool.input.sizes[1], detail::ethos_axis_limit) &
         detail::tosa::check_tensors(pool);
}

constexpr verdict check_resize(const resize_spec& resize) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(resize));
  return check_tensor(resize.input) & detail::u85::check_narrow(resize.input) &
         detail::tosa::check_resize_terms(resize) & check_tensor(detail::tosa::output_of(resize));
}

/// `a` is ...,M,K and `b` is ...,K,N.
constexpr verdict check_matmul(const tensor_spec& a, const tensor_spec& b) noexcept {
  return check_well_formed_matmul(a, b) & check_tensor(a) & check_tensor(b) & detail::u85::check_narrow(a) &
         detail::u85::check_narrow(b);
}

constexpr verdict check_binary(const binary_spec& binary) noexcept {
  return check_well_formed_broadcast(binary.a, binary.b) & check_tensor(binary.a) & check_tensor(binary.b);
}

constexpr verdict check_unary(const unary_spec& unary) noexcept {
  const bool is_table = unary.function.kind == unary_kind::table || unary.function.kind == unary_kind::activation;
  return check_well_formed(unary) & check_tensor(unary.input) & check_tensor({unary.input.sizes, unary.output_type}) &
         (is_table ? detail::u85::check_narrow(unary.input) : verdict());
}

constexpr verdict check_reduce(const reduce_spec& reduce) noexcept {
  return check_well_formed(reduce) & check_tensor(reduce.input) &
         verdict::require(arm_backend::rule::arg_min, reduce.kind != reduction::arg_min);
}

constexpr verdict check_softmax(const softmax_spec& softmax) noexcept {
  return check_reduce({reduction::sum, softmax.input, {softmax.axis}}) & detail::u85::check_narrow(softmax.input);
}

constexpr verdict check_layer_norm(const layer_norm_spec& norm) noexcept {
  return check_softmax({norm.input, norm.axis});
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::ethos_u85
