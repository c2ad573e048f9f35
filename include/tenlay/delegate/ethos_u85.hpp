// What Arm's compiler places on an Ethos-U85. Not checked on an NPU.
//
// Beyond the kernels and strides that the NPU has, Vela decomposes an operator, so those need rewriting.
#pragma once

#include <cstdint>

#include "tenlay/delegate/arm.hpp"
#include "tenlay/delegate/detail/vela_weights.hpp"
#include "tenlay/delegate/tosa.hpp"

namespace tenlay::ethos_u85 {
namespace rule {

inline constexpr delegate_rule dtype{"u85.dtype", "a tensor is of bool, int8, uint8, int16, int32 or int64",
                                     rule_source::vela_4bd6685};
inline constexpr delegate_rule channels{"u85.channels", "a convolution or a pool has at most 65536 input channels",
                                        rule_source::vela};
inline constexpr delegate_rule conv{
    "u85.conv",
    "a convolution has strides of at most 3, a dilated kernel at most 64 high and 4096 in area, constant weights whose "
    "absolute sum is at most 8323072, and a 40-bit bias",
    rule_source::vela_4_2};
inline constexpr delegate_rule window_dtype{
    "u85.window.dtype", "a convolution or a pool has int8 or int16 input, and weights are int8", rule_source::tosa};
inline constexpr delegate_rule depthwise{
    "u85.depthwise", "a depthwise convolution with a multiplier has one input channel", rule_source::vela_4_2};
inline constexpr delegate_rule pool{"u85.pool",
                                    "a pool has strides of at most 3 and a kernel at most 256 high and 65536 in area, "
                                    "or 8x8 for an average that skips padding",
                                    rule_source::vela_4_2};

}  // namespace rule
}  // namespace tenlay::ethos_u85

namespace tenlay::detail::u85 {

namespace rule = ethos_u85::rule;

inline constexpr std::int64_t channel_limit = 65536;
inline constexpr dtype_set tensor_types{dtype::boolean, dtype::i8, dtype::u8, dtype::i16, dtype::i32, dtype::i64};
inline constexpr dtype_set window_types{dtype::i8, dtype::i16};

inline constexpr window_limit conv_limits[] = {
    {&rule::channels, &window_measures::channels, channel_limit},
    {&rule::conv, &window_measures::stride, 3, outcome::needs_rewriting},
    {&rule::conv, &window_measures::dilated_height, 64, outcome::needs_rewriting},
    {&rule::conv, &window_measures::dilated_area, 4096, outcome::needs_rewriting},
};

inline constexpr window_limit pool_limits[] = {
    {&rule::channels, &window_measures::channels, channel_limit},
    {&rule::pool, &window_measures::stride, 3, outcome::needs_rewriting},
    {&rule::pool, &window_measures::dilated_height, 256, outcome::needs_rewriting},
    {&rule::pool, &window_measures::dilated_area, 65536, outcome::needs_rewriting},
};

}  // namespace tenlay::detail::u85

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

constexpr verdict check_conv(const conv_spec& conv) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(conv));
  const std::int64_t inputs = conv.input.sizes[1];
  const bool multiplies = detail::is_depthwise(conv) && detail::output_channels(conv) > inputs;
  const bool types_fit = detail::u85::window_types.contains(conv.input.type) &&
                         conv.input.scales != granularity::per_inference && conv.weights.type == dtype::i8;
  return verdict::require(rule::window_dtype, types_fit) & detail::check_arm_conv(conv) &
         check_limits(detail::u85::conv_limits, measure_window(conv)) &
         verdict::require(rule::conv, conv.constant_weights,
                          conv.transposed ? outcome::rejected : outcome::needs_rewriting) &
         verdict::at_most(rule::depthwise, multiplies ? inputs : 1, 1, outcome::needs_rewriting) &
         detail::check_vela_weights(rule::conv, conv) & detail::tosa::check_level(conv);
}

constexpr verdict check_linear(const linear_spec& linear) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(linear) & detail::check_arm_rank(linear.input.sizes));
  return check_conv(detail::as_pointwise_conv(linear));
}

constexpr verdict check_pool(const pool_spec& pool) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(pool));
  const window_measures window = measure_window(pool);
  return verdict::require(rule::window_dtype, detail::u85::window_types.contains(pool.input.type)) &
         detail::check_arm_pool(pool) & check_limits(detail::u85::pool_limits, window) &
         verdict::at_most(rule::pool, detail::skips_padding(pool) ? window.kernel_side : 1, 8,
                          outcome::needs_rewriting) &
         detail::tosa::check_level(pool);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::ethos_u85
