// What lets a convolution's packed weights be saved and mapped again.
#pragma once

#include "tenlay/engine/conv/entry.hpp"
#include "tenlay/engine/conv_tiles/stored.hpp"

namespace tenlay::detail {

/// What stored int8 weights were packed from.
struct conv_origin {
  stored_geometry geometry;
  std::int32_t input_zero_point, output_zero_point, low, high, rule, all_narrow, reach, weight_zero_point;
  std::int64_t is_transposed;
};
static_assert(packed_label_bytes + sizeof(conv_origin) <= conv_header_bytes);

inline namespace TENLAY_ISA_KEY {

/// Clears the memory, so that no stray byte is ever saved, has pack(start) fill it, and labels it.
template <class Pack>
void store_conv(const conv_state& conv, const transposed_conv2d_params& given, bool is_transposed,
                const packed_memory& memory, const Pack& pack) noexcept {
  const conv_shape shape = as_given(conv.packed);
  const conv2d_params& params = given.conv;
  fill_bytes(memory.room(), 0, static_cast<index_t>(memory.weights().size));
  write(memory.room() + packed_label_bytes,
        conv_origin{to_store(shape, given), params.input_zero_point, params.output_zero_point, params.clamp.low,
                    params.clamp.high, static_cast<std::int32_t>(conv.rule), conv.all_narrow ? 1 : 0, conv.reach,
                    params.weight_zero_point, is_transposed ? 1 : 0});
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
  given = params_in(origin.geometry);
  given.conv.input_zero_point = origin.input_zero_point;
  given.conv.output_zero_point = origin.output_zero_point;
  given.conv.clamp = {origin.low, origin.high};
  given.conv.weight_zero_point = origin.weight_zero_point;
  result<conv_weights> layout = lay_out(dims(origin.geometry.weight_sizes, 4));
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
