// Convolution.
#pragma once

#include "tenlay/core/spec/sliding_axis.hpp"
#include "tenlay/core/spec/weighted.hpp"
#include "tenlay/core/spec/window.hpp"

namespace tenlay {

/// The input is N,C,H,W and the weights O,I/groups,KH,KW, or I,O/groups,KH,KW if transposed.
/// At rank 3 the one spatial axis is the width. At rank 5 the depth has stride 1 and no padding or dilation.
struct conv_spec : detail::weighted_spec<conv_spec> {
  conv2d_params params;  ///< Only its geometry counts here.
  bool transposed = false;
  size2d output_padding{0, 0};

  TENLAY_KEYED constexpr conv_spec(const tensor_spec& x, const tensor_spec& w,
                                   const conv2d_params& geometry = {}) noexcept
      : weighted_spec(x, w), params(geometry) {}

  TENLAY_KEYED constexpr conv_spec with_stride(index_t height, index_t width) const noexcept {
    conv_spec changed = *this;
    changed.params.stride = {height, width};
    return changed;
  }
  TENLAY_KEYED constexpr conv_spec with_dilation(index_t height, index_t width) const noexcept {
    conv_spec changed = *this;
    changed.params.dilation = {height, width};
    return changed;
  }
  /// On both sides of each axis.
  TENLAY_KEYED constexpr conv_spec with_padding(index_t height, index_t width) const noexcept {
    conv_spec changed = *this;
    changed.params.padding = {height, width, height, width};
    return changed;
  }
  TENLAY_KEYED constexpr conv_spec with_groups(index_t groups) const noexcept {
    conv_spec changed = *this;
    changed.params.groups = groups;
    return changed;
  }
  TENLAY_KEYED constexpr conv_spec with_output_padding(index_t height, index_t width) const noexcept {
    conv_spec changed = *this;
    changed.output_padding = {height, width};
    return changed;
  }
  TENLAY_KEYED constexpr conv_spec as_transposed() const noexcept {
    conv_spec changed = *this;
    changed.transposed = true;
    return changed;
  }
};

struct transposed_conv2d_params {
  conv2d_params conv{};         ///< As in PyTorch, its padding is cut off the output.
  size2d output_padding{0, 0};  ///< Rows and columns that are added at the output's end.
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

constexpr window window_of(const dims& weights, const conv2d_params& params) noexcept {
  return make_window({static_cast<index_t>(weights[2]), static_cast<index_t>(weights[3])}, params.stride,
                     params.dilation, params.padding);
}

TENLAY_COMPACT constexpr status check_conv(const dims& weights, const conv2d_params& params) noexcept {
  TENLAY_TRY(check_sizes(weights, 4).about("weights"));
  for (int axis = 0; axis < 4; ++axis) {
    if (weights[axis] == 0) return status(errc::shape_mismatch, "a size is 0").about("weights").at_axis(axis);
  }
  TENLAY_TRY(check_at_least(params.groups, 1, "groups"));
  if (static_cast<index_t>(weights[0]) % params.groups != 0) {
    return status(errc::shape_mismatch, "must divide the number of output channels").about("groups").got(params.groups);
  }
  TENLAY_TRY(check_int8(params.input_zero_point).about("input_zero_point"));
  TENLAY_TRY(check_int8(params.output_zero_point).about("output_zero_point"));
  TENLAY_TRY(check_int8(params.weight_zero_point).about("weight_zero_point"));
  TENLAY_TRY(check_clamp(params.clamp));
  return check_window(window_of(weights, params));
}

/// @param inputs,outputs Channels.
constexpr result<dims> conv_output_sizes(const window& sliding, std::int64_t inputs, std::int64_t outputs,
                                         const dims& input) noexcept {
  TENLAY_TRY(check_sizes(input, 4).about("input"));
  TENLAY_TRY(check_size(1, input[1], inputs).about("input"));
  return window_output_sizes(sliding, input, outputs);
}

constexpr result<dims> conv_output_sizes(const dims& weights, const conv2d_params& params, const dims& input) noexcept {
  TENLAY_TRY(check_conv(weights, params));
  return conv_output_sizes(window_of(weights, params), weights[1] * params.groups, weights[0], input);
}

/// As in PyTorch, the padding is cut off the output. @pre the window passed its check, and the input is an image.
constexpr result<dims> transposed_conv_output_sizes(const window& sliding, size2d added, std::int64_t outputs,
                                                    const dims& input) noexcept {
  TENLAY_TRY(check_at_least(smaller(added.height, added.width), 0, "output_padding"));
  dims sizes{input[0], outputs};
  for (const window_axis& axis : {sliding.height, sliding.width}) {
    const int at = sizes.size();
    const checked whole = checked(input[at] - 1) * axis.stride + span_of(axis) + (at == 2 ? added.height : added.width);
    const checked cut = checked(axis.pad_before) + axis.pad_after;
    if (whole.overflowed() || cut.overflowed()) return status(errc::overflow, "a size overflows").about("output");
    if (input[at] == 0 || whole.value() <= cut.value())
      return status(errc::shape_mismatch, "is empty, or the padding cuts off all of its output")
          .about("input")
          .at_axis(at);
    sizes.push_back(whole.value() - cut.value());
  }
  TENLAY_TRY(check_sizes(sizes).about("output"));
  return sizes;
}

constexpr sliding_axis rows_of(const conv_spec& conv) noexcept {
  const int axis = conv.input.sizes.size() - 2;
  const conv2d_params& params = conv.params;
  return {axis == 1 ? 1 : conv.input.sizes[axis],
          axis == 1 ? 1 : conv.weights.sizes[axis],
          params.stride.height,
          params.dilation.height,
          params.padding.top,
          params.padding.bottom};
}

constexpr sliding_axis columns_of(const conv_spec& conv) noexcept {
  const int axis = conv.input.sizes.size() - 1;
  const conv2d_params& params = conv.params;
  return {conv.input.sizes[axis], conv.weights.sizes[axis], params.stride.width,
          params.dilation.width,  params.padding.left,      params.padding.right};
}

constexpr std::int64_t output_channels(const conv_spec& conv) noexcept {
  return conv.transposed ? saturating_product(conv.weights.sizes[1], conv.params.groups) : conv.weights.sizes[0];
}

constexpr bool is_depthwise(const conv_spec& conv) noexcept {
  return !conv.transposed && conv.params.groups == conv.input.sizes[1];
}

/// N,C,H,W, whatever the input's rank. The depth of a 3-D convolution is folded into N.
constexpr dims output_sizes(const conv_spec& conv) noexcept {
  const auto size = [&](const sliding_axis& axis, std::int64_t extra) {
    return conv.transposed ? axis.transposed_output(extra) - axis.before - axis.after : axis.output();
  };
  const dims& input = conv.input.sizes;
  const std::int64_t kernel_depth = conv.weights.sizes[2];
  const std::int64_t depth = input.size() != 5 ? 1
                             : conv.transposed ? saturating_sum(input[2], kernel_depth - 1)
                                               : input[2] - kernel_depth + 1;
  return {saturating_product(input[0], depth), output_channels(conv), size(rows_of(conv), conv.output_padding.height),
          size(columns_of(conv), conv.output_padding.width)};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail
}  // namespace tenlay
