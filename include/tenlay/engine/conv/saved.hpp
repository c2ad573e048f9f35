// What lets a convolution's packed weights be saved and mapped again.
#pragma once

#include "tenlay/engine/conv/entry.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Fills and labels the memory. It is cleared first, so that no stray byte is ever saved.
inline void store_conv(const conv_state& conv, const dims& weights, const conv2d_params& params,
                       const packed_memory& memory) noexcept {
  const padding2d& sides = params.padding;
  fill_bytes(memory.room(), 0, static_cast<index_t>(memory.weights().size));
  write(memory.room() + packed_label_bytes, conv_origin{{weights[0], weights[1], weights[2], weights[3]},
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
                                                        0});
  pack_conv(conv, memory.room() + conv_header_bytes);
  memory.seal(conv.packed.kernel->name, {conv.packed.outputs, conv.packed.inputs, params.groups, no_clamp});
}

inline result<conv_state> map_conv(packed_weights saved, packed_memory& memory) noexcept {
  TENLAY_TRY(read_label(saved).status());
  if (saved.size < conv_header_bytes) return damaged_weights;
  const auto origin = read<conv_origin>(static_cast<const std::byte*>(saved.data) + packed_label_bytes);
  const auto index = saturated<index_t, std::int64_t>;
  const conv2d_params params{
      {index(origin.stride[0]), index(origin.stride[1])},
      {index(origin.dilation[0]), index(origin.dilation[1])},
      {index(origin.padding[0]), index(origin.padding[1]), index(origin.padding[2]), index(origin.padding[3])},
      index(origin.groups),
      origin.input_zero_point,
      origin.output_zero_point,
      {origin.low, origin.high}};
  const result<conv_weights> layout = lay_out_conv({origin.weight_sizes, 4}, params, weights_home::storage);
  TENLAY_TRY(memory.map(saved, layout));
  return conv_state{*layout,
                    {},
                    params.clamp,
                    static_cast<std::int8_t>(params.input_zero_point),
                    static_cast<std::int8_t>(params.output_zero_point),
                    static_cast<rounding>(origin.rule),
                    origin.all_narrow != 0,
                    origin.reach};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/conv/all.hpp"
#endif
