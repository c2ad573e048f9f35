// What lets a convolution's packed weights be saved and mapped again.
#pragma once

#include "tenlay/engine/conv/entry.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Clears the memory, so that no stray byte is ever saved, has pack(start) fill it, and labels it.
template <class Pack>
void store_conv(const conv_state& conv, const transposed_conv2d_params& given, bool is_transposed,
                const packed_memory& memory, const Pack& pack) noexcept {
  const conv_shape shape = as_given(conv.packed);
  const conv2d_params& params = given.conv;
  const padding2d& sides = params.padding;
  fill_bytes(memory.room(), 0, static_cast<index_t>(memory.weights().size));
  write(memory.room() + packed_label_bytes,
        conv_origin{{shape.outputs, shape.group_inputs, shape.sliding.height.kernel, shape.sliding.width.kernel},
                    {params.stride.height, params.stride.width},
                    {params.dilation.height, params.dilation.width},
                    {sides.top, sides.left, sides.bottom, sides.right},
                    params.groups,
                    params.input_zero_point,
                    params.output_zero_point,
                    params.clamp.low,
                    params.clamp.high,
                    static_cast<std::int32_t>(conv.rule),
                    conv.all_narrow ? 1 : 0,
                    conv.reach,
                    params.weight_zero_point,
                    is_transposed ? 1 : 0,
                    {given.output_padding.height, given.output_padding.width}});
  pack(memory.room() + conv_header_bytes);
  memory.seal(conv.packed.kernel->name, {shape.outputs, shape.inputs, params.groups, no_clamp});
}

/// @param given Gets the parameters. @param lay_out Takes the weights' sizes, and gives their `conv_weights`.
template <class LayOut>
result<conv_state> map_conv(packed_weights saved, bool is_transposed, packed_memory& memory,
                            transposed_conv2d_params& given, const LayOut& lay_out) noexcept {
  TENLAY_TRY(read_label(saved).status());
  if (saved.size < conv_header_bytes) return damaged_weights;
  const auto origin = read<conv_origin>(static_cast<const std::byte*>(saved.data) + packed_label_bytes);
  if ((origin.is_transposed != 0) != is_transposed) return foreign_weights;
  const auto index = saturated<index_t, std::int64_t>;
  given = {{{index(origin.stride[0]), index(origin.stride[1])},
            {index(origin.dilation[0]), index(origin.dilation[1])},
            {index(origin.padding[0]), index(origin.padding[1]), index(origin.padding[2]), index(origin.padding[3])},
            index(origin.groups),
            origin.input_zero_point,
            origin.output_zero_point,
            {origin.low, origin.high},
            origin.weight_zero_point},
           {index(origin.output_padding[0]), index(origin.output_padding[1])}};
  result<conv_weights> layout = lay_out(dims(origin.weight_sizes, 4));
  if (layout.ok() && !is_for_kernel(saved, layout->kernel->name)) layout = preferred_layout(*layout);
  TENLAY_TRY(memory.map(saved, layout));
  return conv_state{*layout,
                    {},
                    given.conv.clamp,
                    static_cast<std::int8_t>(origin.input_zero_point),
                    static_cast<std::int8_t>(origin.output_zero_point),
                    static_cast<rounding>(origin.rule),
                    origin.all_narrow != 0,
                    origin.reach};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/conv/all.hpp"
#endif
