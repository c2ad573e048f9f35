// A network is a list of nodes, in any order. Each makes one tensor, which others read by its name.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "tenlay/core/dims.hpp"
#include "tenlay/core/params.hpp"
#include "tenlay/core/spec/layout_need.hpp"
#include "tenlay/core/spec/resize.hpp"

namespace tenlay::plan {

/// The most tensors that one node reads.
inline constexpr int max_inputs = 8;

enum class op : std::uint8_t {
  input,
  constant,  ///< Takes no room in the arena.
  output,
  quantize,
  dequantize,
  conv,
  transposed_conv,
  avg_pool,
  max_pool,
  global_avg_pool,
  elementwise,  ///< Of any number of inputs, which broadcast: add, mul, relu and the like.
  concatenate,
  pad,
  softmax,
  linear,
  reshape,
  permute,
  layout_copy,  ///< Only in a plan's steps.
  custom,
  slice,
};

enum class row_need : std::uint8_t {
  all,  ///< It does not stream.
  window,
  resized,
  summed,  ///< It takes its input some rows at a time, with an int32 of scratch for each output.
};

/// Which rows of its inputs a node needs for some of its own.
struct row_rule {
  row_need need = row_need::all;
  row_window window{};
  resize_params resize{};

  /// @param rows Of the output, unless they are summed.
  TENLAY_KEYED constexpr row_span input_rows(row_span rows, index_t input_height) const noexcept {
    return need == row_need::resized ? detail::resized_rows(resize, rows, input_height)
                                     : window.input_rows(rows, input_height);
  }
};

/// A name as the functions below take it: whatever converts to a string_view, except a temporary that owns its letters.
struct tensor_name {
  template <class Text>
  using if_text = std::enable_if_t<std::is_convertible_v<const Text&, std::string_view>, int>;

  template <class Text, if_text<Text> = 0>
  TENLAY_KEYED constexpr tensor_name(const Text& name) noexcept : text(name) {}
  TENLAY_KEYED constexpr tensor_name(const char* letters, std::size_t count) noexcept : text(letters, count) {}

  /// A node only points to its names, so keep the string in a variable.
  template <class Text, if_text<Text> = 0, std::enable_if_t<!std::is_trivially_destructible_v<Text>, int> = 0>
  tensor_name(const Text&& temporary) = delete;

  std::string_view text;
};

/// Make one with the functions below. Sizes and axes are logical: N,C,H,W or N,C,L. The names must outlive the plan.
struct node {
  op kind = op::input;
  std::string_view name;
  std::string_view inputs[max_inputs] = {};
  std::size_t input_count = 0;
  dims numbers;               ///< The axes of a permute, or the sizes that another node is given.
  dims starts, steps;         ///< Of a slice. The second are also the strides of a tensor that is lent.
  dtype type = dtype::i8;     ///< Of an input, a constant, a conversion or a custom node.
  bool per_channel = false;   ///< Set by `with_channel_scales`.
  std::int64_t channels = 0;  ///< Of the output of a convolution or a linear layer.
  size2d kernel{1, 1};
  conv2d_params conv;           ///< Also holds the padding of a pad.
  size2d output_padding{0, 0};  ///< Of a transposed convolution.
  pool2d_params pool;
  int axis = 0;  ///< Of a concatenation or a softmax.
  std::int64_t scratch_bytes = 0;
  std::int64_t copy_cost = 0;
  layout_need layout = layout_need::either;  ///< Of a custom node.
  row_rule rows{};                           ///< Likewise.
  bool is_lent = false;                      ///< Set by `lent_as`.

  /// For an input or an output that stays in the caller's memory, under `strategy::fused` with `options::views`. Its
  /// buffer has no bytes. @param like The layout that those strides are nearest to.
  TENLAY_KEYED constexpr node lent_as(const dims& strides, layout_need like) const noexcept {
    node changed = *this;
    changed.is_lent = true;
    changed.steps = strides;
    changed.layout = like == layout_need::channels_last ? like : layout_need::planar;
    return changed;
  }

  /// Lets a custom node of N,C,H,W stream. By default, each row reads the same row of each input that is as high.
  TENLAY_KEYED constexpr node with_rows(row_window window) const noexcept {
    node changed = *this;
    changed.rows = {row_need::window, window};
    return changed;
  }

  /// Room in the arena that the operator needs while it runs.
  TENLAY_KEYED constexpr node with_scratch(std::int64_t bytes) const noexcept {
    node changed = *this;
    changed.scratch_bytes = bytes;
    return changed;
  }

  /// What changing the layout of this node's tensor costs, such as a measured time. While it is 0, its bytes count.
  TENLAY_KEYED constexpr node with_copy_cost(std::int64_t cost) const noexcept {
    node changed = *this;
    changed.copy_cost = cost;
    return changed;
  }

  /// For a quantize or a dequantize, which then works only on NCHW.
  TENLAY_KEYED constexpr node with_channel_scales() const noexcept {
    node changed = *this;
    changed.per_channel = true;
    return changed;
  }

  /// One past `max_inputs` is counted, and refused when planning.
  TENLAY_KEYED constexpr void add_input(tensor_name tensor) noexcept {
    if (input_count < max_inputs) inputs[input_count] = tensor.text;
    ++input_count;
  }
};

using names = std::initializer_list<tensor_name>;

}  // namespace tenlay::plan

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

constexpr plan::node make_node(plan::op kind, plan::tensor_name name, plan::names inputs, const dims& numbers = {},
                               dtype type = dtype::i8) noexcept {
  plan::node made;
  made.kind = kind;
  made.name = name.text;
  for (const plan::tensor_name input : inputs) made.add_input(input);
  made.numbers = numbers;
  made.type = type;
  return made;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay::plan {
inline namespace TENLAY_ISA_KEY {

constexpr node input(tensor_name name, const dims& sizes, dtype type) noexcept {
  return detail::make_node(op::input, name, {}, sizes, type);
}

constexpr node constant(tensor_name name, const dims& sizes, dtype type) noexcept {
  return detail::make_node(op::constant, name, {}, sizes, type);
}

/// Makes the tensor named `x` an output of the network.
constexpr node output(tensor_name x) noexcept { return detail::make_node(op::output, "", {x}); }

/// Here and below, `name` is that of the tensor that the node makes, and `x` that of the one that it reads.
constexpr node quantize(tensor_name name, tensor_name x, dtype to = dtype::i8) noexcept {
  return detail::make_node(op::quantize, name, {x}, {}, to);
}

constexpr node dequantize(tensor_name name, tensor_name x, dtype to = dtype::f32) noexcept {
  return detail::make_node(op::dequantize, name, {x}, {}, to);
}

/// An input of rank 3 is an image of height 1.
constexpr node conv(tensor_name name, tensor_name x, std::int64_t channels, size2d kernel,
                    const conv2d_params& params = {}) noexcept {
  node made = detail::make_node(op::conv, name, {x});
  made.channels = channels;
  made.kernel = kernel;
  made.conv = params;
  return made;
}

/// As in PyTorch, its padding is cut off the output.
constexpr node transposed_conv(tensor_name name, tensor_name x, std::int64_t channels, size2d kernel,
                               const conv2d_params& params = {}) noexcept {
  node made = conv(name, x, channels, kernel, params);
  made.kind = op::transposed_conv;
  return made;
}

constexpr node avg_pool(tensor_name name, tensor_name x, const pool2d_params& params) noexcept {
  node made = detail::make_node(op::avg_pool, name, {x});
  made.pool = params;
  return made;
}

constexpr node max_pool(tensor_name name, tensor_name x, const pool2d_params& params) noexcept {
  node made = avg_pool(name, x, params);
  made.kind = op::max_pool;
  return made;
}

/// Gives N,C,1,1.
constexpr node global_avg_pool(tensor_name name, tensor_name x) noexcept {
  return detail::make_node(op::global_avg_pool, name, {x});
}

constexpr node elementwise(tensor_name name, names inputs) noexcept {
  return detail::make_node(op::elementwise, name, inputs);
}

constexpr node concatenate(tensor_name name, names inputs, int axis = 1) noexcept {
  node made = detail::make_node(op::concatenate, name, inputs);
  made.axis = axis;
  return made;
}

/// Of the height and the width.
constexpr node pad(tensor_name name, tensor_name x, padding2d sides) noexcept {
  node made = detail::make_node(op::pad, name, {x});
  made.conv.padding = sides;
  return made;
}

constexpr node softmax(tensor_name name, tensor_name x, int axis = -1) noexcept {
  node made = detail::make_node(op::softmax, name, {x});
  made.axis = axis;
  return made;
}

/// Along the last axis.
constexpr node linear(tensor_name name, tensor_name x, std::int64_t channels) noexcept {
  node made = detail::make_node(op::linear, name, {x});
  made.channels = channels;
  return made;
}

/// One size may be -1.
constexpr node reshape(tensor_name name, tensor_name x, const dims& sizes) noexcept {
  return detail::make_node(op::reshape, name, {x}, sizes);
}

/// The model's own: output axis i is input axis `axes[i]`. It takes in any change of layout on either side.
constexpr node permute(tensor_name name, tensor_name x, const dims& axes) noexcept {
  return detail::make_node(op::permute, name, {x}, axes);
}

/// Along each axis, `sizes` positions from `starts` on. A step may be negative, or 0 to repeat one position.
constexpr node slice(tensor_name name, tensor_name x, const dims& starts, const dims& sizes,
                     const dims& steps) noexcept {
  node made = detail::make_node(op::slice, name, {x}, sizes);
  made.starts = starts;
  made.steps = steps;
  return made;
}

/// Any other operator, by what it gives and the layout that it would like its inputs and its output in.
constexpr node custom(tensor_name name, names inputs, const dims& sizes, dtype type,
                      layout_need layout = layout_need::either) noexcept {
  node made = detail::make_node(op::custom, name, inputs, sizes, type);
  made.layout = layout;
  return made;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::plan
