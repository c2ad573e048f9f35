// Convolutions, pools, products and resizes in a .tflite file.
#pragma once

#include <cstdint>

#include "tenlay/delegate/ethos_u55/windows.hpp"
#include "tenlay/delegate/vela_tflite/operators.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace vela {

template <class Spec>
constexpr verdict check_weighted(const Spec& spec, npu target, width most) noexcept {
  return check_type(spec.input.type, target, most) & check_type(spec.output_type, target, most) &
         verdict::require(rule::weights, size_of(spec.weights.type) == 1 && spec.weights.packed_bits == 0) &
         check_vela_weights(rule::weights, spec);
}

constexpr verdict check_u55_strides(const sliding_axis& y, const sliding_axis& x, bool is_depthwise) noexcept {
  if (is_depthwise) return verdict::at_most(rule::stride, larger(y.stride, x.stride), 3);
  const bool unrolls = !is_padded(y, x) && y.dilation == 1 && x.dilation == 1;
  return verdict::at_most(rule::stride, unrolls ? 1 : larger(as_vela_sees(y).stride, as_vela_sees(x).stride), 3);
}

/// How many times one axis is enlarged, or 0 if that is no whole number.
constexpr std::int64_t whole_factor(std::int64_t input, std::int64_t output, sampling placed) noexcept {
  const std::int64_t ends = placed == sampling::corners && input > 1 ? 1 : 0;
  return (output - ends) % (input - ends) == 0 ? (output - ends) / (input - ends) : 0;
}

constexpr bool is_power_of_two(std::int64_t number) noexcept { return number > 0 && (number & (number - 1)) == 0; }

constexpr verdict check_u55_resize(const resize_spec& resize) noexcept {
  const dims& input = resize.input.sizes;
  const bool by_centers = resize.mode == interpolation::bilinear && resize.sampling == sampling::centers;
  if (input[2] == resize.output.height && input[3] == resize.output.width)
    return verdict::require(rule::resize_u55, !by_centers);
  const auto enlarges = [&](std::int64_t times) {
    const auto along = [&](std::int64_t size, std::int64_t wanted) {
      if (size == 1 && wanted == 1) return !by_centers;
      return (size > 1 || resize.sampling != sampling::corners) && whole_factor(size, wanted, resize.sampling) == times;
    };
    return along(input[2], resize.output.height) && along(input[3], resize.output.width);
  };
  return verdict::require(rule::resize_u55, enlarges(2) || (!by_centers && (enlarges(4) || enlarges(8)))) &
         verdict::at_most(rule::lowering, input[0], 1);
}

constexpr verdict check_u85_resize_axis(const resize_spec& resize, std::int64_t input, std::int64_t output) noexcept {
  const bool is_bilinear = resize.mode == interpolation::bilinear;
  const std::int64_t ends = resize.sampling == sampling::corners && input > 1 ? 1 : 0;
  const bool by_centers = is_bilinear ? resize.sampling == sampling::centers : resize.sampling != sampling::corners;
  return verdict::at_least(rule::resize_u85, output - ends, 1) &
         verdict::at_most(rule::resize_u85, (output - ends) / (input - ends), by_centers ? 1024 : 2048) &
         verdict::require(rule::resize_u85,
                          !is_bilinear || is_power_of_two(whole_factor(input, output, resize.sampling)));
}

}  // namespace vela
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::vela_tflite {
inline namespace TENLAY_ISA_KEY {

constexpr verdict check_conv(const conv_spec& conv, npu target) noexcept {
  namespace vela = detail::vela;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(conv));
  const detail::sliding_axis y = detail::rows_of(conv);
  const detail::sliding_axis x = detail::columns_of(conv);
  const bool is_plain = conv.params.groups == 1 && y.dilation == 1 && x.dilation == 1;
  const verdict common = verdict::require(rule::op, conv.input.sizes.size() <= 4 && (is_plain || !conv.transposed)) &
                         vela::check_weighted(conv, target, vela::width::narrow);
  const verdict channels = verdict::at_most(rule::lowering, detail::channels_at_once(conv), detail::ethos_axis_limit);
  const bool may_vary = target == npu::u85 && !conv.transposed && detail::larger(y.dilation, x.dilation) <= 2 &&
                        (conv.params.groups == 1 || detail::is_depthwise(conv));
  const verdict lowered = channels & verdict::require(rule::lowering, conv.constant_weights || may_vary);
  if (target == npu::u85) return common & lowered;
  if (conv.transposed)
    return common & detail::u55::check_transposed_strides(rule::tconv, y, x) &
           detail::u55::check_vela_transposed_strides(rule::lowering, conv) & lowered;
  const bool is_grouped = conv.params.groups > 1;
  return common & vela::check_u55_strides(y, x, is_grouped && detail::is_depthwise(conv)) & lowered &
         vela::unless_lowered(
             detail::u55::check_vela_multiplier(conv) &
             detail::u55::check_vela_strides(detail::as_vela_sees(y), detail::as_vela_sees(x), !is_grouped));
}

/// `a` is ...,M,K and `b` is ...,K,N.
constexpr verdict check_matmul(const tensor_spec& a, const tensor_spec& b, npu target) noexcept {
  using detail::vela::from_end;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed_matmul(a, b) & detail::vela::check_type(a.type, target));
  if (target == npu::u85) return {};
  return verdict::require(rule::matmul, a.type == dtype::i8) &
         verdict::at_most(rule::matmul, detail::larger(from_end(b.sizes, 1), from_end(b.sizes, 2)),
                          detail::ethos_axis_limit);
}

/// With weights that vary, it is a matmul.
constexpr verdict check_linear(const linear_spec& linear, npu target) noexcept {
  const dims& weights = linear.weights.sizes;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(linear) &
                                detail::vela::check_weighted(linear, target, detail::vela::width::wide));
  if (linear.constant_weights) return verdict::at_most(rule::lowering, weights[1], detail::ethos_axis_limit);
  return check_matmul({{1, weights[1]}, linear.input.type}, {{weights[1], weights[0]}, linear.weights.type}, target);
}

constexpr verdict check_pool(const pool_spec& pool, npu target) noexcept {
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(pool));
  const window_measures window = measure_window(pool);
  const bool is_padded_average = pool.kind == pool_kind::average && window.padding > 0;
  return verdict::require(rule::op, window.dilation == 1 && pool.divisor == 0) &
         detail::vela::check_type(pool.input.type, target) &
         verdict::at_most(rule::pool, is_padded_average ? window.kernel_side : 1, 8) &
         verdict::at_most(rule::pool, window.kernel_height, 256) &
         verdict::at_most(rule::pool, window.kernel_area, detail::ethos_axis_limit) &
         (target == npu::u55 ? detail::vela::check_u55_strides(detail::rows_of(pool), detail::columns_of(pool), false)
                             : verdict()) &
         verdict::at_most(rule::lowering, window.channels, detail::ethos_axis_limit);
}

constexpr verdict check_resize(const resize_spec& resize, npu target) noexcept {
  namespace vela = detail::vela;
  TENLAY_RETURN_UNLESS_ACCEPTED(check_well_formed(resize) & vela::check_type(resize.input.type, target));
  const dims& input = resize.input.sizes;
  resize_spec seen = resize;
  if (input[2] == 1 && input[3] == 1) {
    if (target == npu::u55) return {};
    seen.mode = interpolation::nearest;
  }
  const std::int64_t side = detail::larger(resize.output.height, resize.output.width);
  return (target == npu::u55 ? vela::check_u55_resize(seen)
                             : vela::check_u85_resize_axis(seen, input[2], resize.output.height) &
                                   vela::check_u85_resize_axis(seen, input[3], resize.output.width)) &
         verdict::at_most(rule::lowering, side, detail::ethos_axis_limit);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::vela_tflite
