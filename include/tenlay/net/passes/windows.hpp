// Gives convolutions and pools back the padding and the dilation that converters spell out.
#pragma once

#include "tenlay/net/detail/rewriter.hpp"
#include "tenlay/net/layers/conv.hpp"
#include "tenlay/net/layers/float_products.hpp"
#include "tenlay/net/layers/floats.hpp"
#include "tenlay/net/layers/movement.hpp"
#include "tenlay/net/layers/pool.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Moves a pad behind a permute, or a reshape that only adds or drops axes of size 1, so that it meets what reads it.
inline result<net::tensor> delay_pad(rewriter& edit, net::tensor at) {
  const net::tensor padded = edit.input_of(at);
  const auto* const pad = edit.as<net::pad>(padded);
  if (pad == nullptr || !edit.has_one_reader(padded)) return at;
  const net::tensor source = edit.input_of(padded);
  if (edit.node(at).kind == plan::op::permute) {
    const dims axes = edit.node(at).numbers;
    return edit.add(net::pad{gathered(pad->before, axes), gathered(pad->after, axes), pad->value, pad->real},
                    {*edit.add(net::permute{axes}, {source})});
  }
  if (edit.node(at).kind != plan::op::reshape) return at;

  const dims& from = edit.facts(padded).sizes;
  const dims long_axes = without_size_one_axes(contiguous_order(from.size()), from);
  net::pad delayed{{}, {}, pad->value, pad->real};
  dims unpadded;
  int taken = 0;
  for (const std::int64_t size : edit.facts(at).sizes) {
    const std::int64_t axis = size == 1 ? -1 : long_axes[taken++];
    if (axis >= 0 && from[axis] != size) return at;
    delayed.before.push_back(axis < 0 ? 0 : pad->before[axis]);
    delayed.after.push_back(axis < 0 ? 0 : pad->after[axis]);
    unpadded.push_back(axis < 0 ? 1 : edit.facts(source).sizes[axis]);
  }
  return edit.add(delayed, {*edit.reshape(source, unpadded)});
}

/// What no value of a float tensor is below.
inline float floor_of(const rewriter& edit, net::tensor x) noexcept {
  const auto* const conv = edit.as<net::conv_f32>(x);
  const auto* const activation = edit.as<net::activation_f32>(x);
  return conv != nullptr ? conv->params.clamp.low : activation != nullptr ? activation->params.clamp.low : no_clamp.low;
}

/// A convolution's own padding holds its input's zero point, and a max pool's is as good as the lowest value.
inline result<net::tensor> join_pad(rewriter& edit, net::tensor at) {
  const net::tensor padded = edit.input_of(at);
  const auto* const pad = edit.as<net::pad>(padded);
  if (pad == nullptr || pad->before.size() < 3 ||
      (pad->before[0] | pad->before[1] | pad->after[0] | pad->after[1]) != 0)
    return at;
  const auto joined = [&](auto layer) {
    const int last = pad->before.size() - 1;
    const auto grow = [](index_t& side, std::int64_t more) { side += static_cast<index_t>(more); };
    padding2d& sides = layer.params.padding;
    grow(sides.top, pad->before[last - 1]), grow(sides.left, pad->before[last]);
    grow(sides.bottom, pad->after[last - 1]), grow(sides.right, pad->after[last]);
    return edit.add(layer, {edit.input_of(padded)});
  };
  const auto* const conv = edit.as<net::conv>(at);
  const auto* const pool = edit.as<net::max_pool>(at);
  if (conv != nullptr && pad->value == conv->params.input_zero_point) return joined(*conv);
  if (pool != nullptr && pad->value == -128 && !pool->params.ceil_mode) return joined(*pool);
  const auto* const float_conv = edit.as<net::conv_f32>(at);
  const auto* const float_pool = edit.as<net::max_pool_f32>(at);
  if (float_conv != nullptr && edit.node(at).input_count == 1 && magnitude_bits(pad->real) == 0)
    return joined(*float_conv);
  if (float_pool != nullptr && !float_pool->params.ceil_mode && !is_nan(pad->real) &&
      pad->real <= floor_of(edit, edit.input_of(padded)))
    return joined(*float_pool);
  return at;
}

/// A plain convolution of each phase of an image, with the phases as a batch, is a dilated one of the image.
template <class Conv>
result<net::tensor> restore_dilation(rewriter& edit, net::tensor at) {
  const net::tensor convolved = edit.input_of(at);
  const net::tensor phases = edit.input_of(convolved);
  const auto* const gather = edit.as<net::rearrange>(at);
  const auto* const conv = edit.node(convolved).input_count == 1 ? edit.as<Conv>(convolved) : nullptr;
  const auto* const scatter = edit.as<net::rearrange>(phases);
  if (gather == nullptr || conv == nullptr || scatter == nullptr || gather->how.sizes.size() != 4) return at;

  const net::tensor image = edit.input_of(phases);
  const dims& phase_sizes = edit.facts(convolved).sizes;
  const size2d block{static_cast<index_t>(gather->how.sizes[2] / phase_sizes[2]),
                     static_cast<index_t>(gather->how.sizes[3] / larger<std::int64_t>(phase_sizes[3], 1))};
  const bool are_inverse = gather->how == rearrangement::batch_to_space(phase_sizes, block) &&
                           scatter->how == rearrangement::space_to_batch(edit.facts(image).sizes, block);
  Conv dilated = *conv;
  auto& params = dilated.params;
  const padding2d& sides = params.padding;
  if (!are_inverse ||
      (params.stride.height | params.stride.width | params.dilation.height | params.dilation.width) != 1 ||
      (sides.top | sides.left | sides.bottom | sides.right) != 0)
    return at;
  params.dilation = block;
  return edit.add(dilated, {image});
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
