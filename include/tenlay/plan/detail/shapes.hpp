// The sizes and the dtype that a node gives.
#pragma once

#include "tenlay/layout/detail/pool_window.hpp"
#include "tenlay/plan/node.hpp"

namespace tenlay::detail {

/// By default, sizes that every check refuses.
struct shaped {
  dims sizes{-1};
  dtype type = dtype::i8;
};

inline namespace TENLAY_ISA_KEY {

/// No sum of so many bytes for each of a graph's buffers overflows.
inline constexpr std::int64_t most_planned_bytes = std::int64_t{1} << 40;

constexpr std::int64_t bytes_of(const dims& sizes, dtype type) noexcept {
  return saturating_product(saturating_count(sizes), size_of(type));
}

/// Whether planar and channels-last put the elements in different places.
constexpr bool layouts_differ(const dims& sizes) noexcept {
  return permute_moves_data(sizes, channels_last_order(sizes.size()));
}

/// Gives `resize` the sizes of an image, N,C,H,W even for N,C,L, and takes its result back to the input's rank.
template <class Resize>
constexpr result<dims> as_image(const dims& input, Resize resize) noexcept {
  if (input.size() != 3) TENLAY_TRY(check_rank(input.size(), 4).about("input"));
  const result<dims> output = resize(input.size() == 4 ? input : inserted(input, 2, 1));
  if (!output.ok() || input.size() == 4) return output;
  TENLAY_TRY(check_size(2, (*output)[2], 1).about("the height of a 1-D output"));
  return erased(*output, 2);
}

constexpr result<dims> planned_conv_sizes(const plan::node& conv, const dims& image) noexcept {
  const window sliding = make_window(conv.kernel, conv.conv.stride, conv.conv.dilation, conv.conv.padding);
  TENLAY_TRY(check_window(sliding));
  TENLAY_TRY(check_at_least(saturated<index_t>(conv.channels), 1, "channels"));
  TENLAY_TRY(check_at_least(conv.conv.groups, 1, "groups"));
  if (image[1] % conv.conv.groups != 0 || conv.channels % conv.conv.groups != 0)
    return status(errc::shape_mismatch, "must divide the channels of both sides").about("groups").got(conv.conv.groups);
  if (conv.kind == plan::op::conv) return window_output_sizes(sliding, image, conv.channels);

  dims sizes{image[0], conv.channels};
  for (const window_axis& axis : {sliding.height, sliding.width}) {
    const checked whole = checked(image[sizes.size()] - 1) * axis.stride + span_of(axis);
    const checked cut = checked(axis.pad_before) + axis.pad_after;
    if (whole.overflowed() || cut.overflowed()) return status(errc::overflow, "a size overflows").about("output");
    sizes.push_back(whole.value() - cut.value());
  }
  return sizes;
}

constexpr result<dims> reshaped_sizes(const dims& input, dims sizes) noexcept {
  TENLAY_TRY(sizes.check().about("sizes"));
  int open = 0;
  while (open < sizes.size() && sizes[open] != -1) ++open;
  if (open < sizes.size()) sizes[open] = 1;
  TENLAY_TRY(check_sizes(sizes).about("sizes"));
  const std::int64_t count = saturating_count(input);
  const std::int64_t given = saturating_count(sizes);
  if (open < sizes.size() && given > 0 && count % given == 0) sizes[open] = count / given;
  if (saturating_count(sizes) == count) return sizes;
  return status(errc::shape_mismatch, "do not hold the input's elements").about("sizes").expecting(count).got(given);
}

/// What one more input makes of the sizes so far.
constexpr result<dims> joined_sizes(const plan::node& join, dims sizes, const dims& next) noexcept {
  if (join.kind == plan::op::elementwise) {
    const result<dims> both = broadcast_sizes(sizes, next);
    return both.ok() ? both : both.status().about("a later input");
  }
  const result<int> axis = resolve_axis(join.axis, sizes.size());
  TENLAY_TRY(axis.status().about("axis"));
  const std::int64_t before = sizes[*axis];
  sizes[*axis] = next[*axis];
  TENLAY_TRY(check_shape(next, sizes).about("a later input"));
  sizes[*axis] += before;
  return sizes;
}

/// From the first input alone.
constexpr result<dims> planned_sizes(const plan::node& node, dims input) noexcept {
  using plan::op;
  switch (node.kind) {
    case op::input:
    case op::constant: return node.numbers;
    case op::conv:
    case op::transposed_conv:
      return as_image(input, [&](const dims& image) { return planned_conv_sizes(node, image); });
    case op::avg_pool:
    case op::max_pool:
      TENLAY_TRY(check_pool(node.pool));
      return as_image(input, [&](const dims& image) { return pool_output_sizes(node.pool, image); });
    case op::global_avg_pool:
      return as_image(input, [](const dims& image) { return result<dims>(dims{image[0], image[1], 1, 1}); });
    case op::pad: {
      const window single = make_window({1, 1}, {1, 1}, {1, 1}, node.conv.padding);
      TENLAY_TRY(check_window(single));
      return as_image(input, [&](const dims& image) { return window_output_sizes(single, image, image[1]); });
    }
    case op::concatenate:
    case op::softmax: TENLAY_TRY(resolve_axis(node.axis, input.size()).status().about("axis")); return input;
    case op::linear:
      if (input.empty()) return check_rank(0, 1).about("input");
      input[input.size() - 1] = node.channels;
      return input;
    case op::reshape: return reshaped_sizes(input, node.numbers);
    case op::permute:
      TENLAY_TRY(check_dim_order(node.numbers, input.size()).about("axes"));
      return gathered(input, node.numbers);
    default: return input;
  }
}

constexpr status check_conversion(const plan::node& node, dtype input) noexcept {
  const bool quantizes = node.kind == plan::op::quantize;
  if (is_narrow_float(input) == quantizes && is_narrow_float(node.type) != quantizes) return {};
  return status(errc::dtype_mismatch,
                quantizes ? "must go from f32, bf16 or f16 to integers" : "must go from integers to f32, bf16 or f16")
      .got(static_cast<int>(input));
}

/// @param input input(i) gives the `shaped` of that input. @pre the count of inputs suits the node.
template <class Input>
constexpr result<shaped> planned_shape(const plan::node& node, Input input) noexcept {
  const shaped first = node.input_count == 0 ? shaped{} : input(0);
  const bool converts = node.kind == plan::op::quantize || node.kind == plan::op::dequantize;
  if (converts) TENLAY_TRY(check_conversion(node, first.type));
  const dtype type = converts || node.input_count == 0 ? node.type : first.type;
  result<dims> sizes = planned_sizes(node, first.sizes);
  for (std::size_t i = 1; sizes.ok() && i < node.input_count; ++i) {
    TENLAY_TRY(check_dtype(input(i).type, first.type).about("a later input"));
    sizes = joined_sizes(node, *sizes, input(i).sizes);
  }
  TENLAY_TRY(sizes.status());
  TENLAY_TRY(check_sizes(*sizes).about("output"));
  if (size_of(type) == 0) return status(errc::invalid_argument, "unknown dtype code").got(static_cast<int>(type));
  if (has_no_elements(*sizes)) return status(errc::shape_mismatch, "has no elements").about("output");
  if (bytes_of(*sizes, type) > most_planned_bytes)
    return status(errc::unsupported, "is larger than 2^40 bytes").about("output");
  return shaped{*sizes, type};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
