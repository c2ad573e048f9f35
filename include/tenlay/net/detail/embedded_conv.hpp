// The step of an embedded convolution, linear layer or transposed convolution. All was checked when it was written.
#pragma once

#include "tenlay/engine/small_conv/dense.hpp"
#include "tenlay/engine/small_conv/depthwise.hpp"
#include "tenlay/engine/small_conv/layout.hpp"
#include "tenlay/net/embedded.hpp"
#include "tenlay/net/schedule.hpp"

#if TENLAY_CAN_EMBED

namespace tenlay::detail {

struct embedded_images {
  const std::int8_t* constant;  // Null for those in the arena.
  index_t offset, batch_stride;
  index_t height, width, channel_stride, row_stride, column_stride;
};

struct embedded_conv {
  window sliding;
  small_filters filters;  // The first group's. The others' follow.
  index_t groups, inputs;
  std::int32_t input_zero_point;
  index_t batch;
  embedded_images input, output;
  index_t scratch_offset, scratch_bytes;
  const embedded_conv* next;  // Null, or a further part of the same layer.
};

inline namespace TENLAY_ISA_KEY {

template <class Int8>
image<Int8> image_in(std::byte* arena, const embedded_images& images, index_t index, index_t channel) noexcept {
  Int8* const start = images.constant != nullptr ? const_cast<Int8*>(images.constant) : bytes_as<Int8>(arena);
  return {start + images.offset + index * images.batch_stride + channel * images.channel_stride,
          images.height,
          images.width,
          images.channel_stride,
          images.row_stride,
          images.column_stride};
}

/// A band differs from the whole layer only in these.
template <conv_kind Kind>
void run_part(const embedded_conv& conv, const window& sliding, const embedded_images& input,
              const embedded_images& output, std::byte* arena) noexcept {
  constexpr const small_conv_kernel& kernel = choose(list_of<small_conv_table, Kind>, Kind);
  constexpr auto run = Kind == conv_kind::dense ? run_dense : run_depthwise;
  small_filters filters = conv.filters;
  for (index_t group = 0;;) {
    for (index_t index = 0; index < conv.batch; ++index) {
      run(kernel, {sliding, filters, conv.inputs, 0, conv.input_zero_point,
                   image_in<const std::int8_t>(arena, input, index, group * conv.inputs),
                   image_in<std::int8_t>(arena, output, index, group * filters.count), arena + conv.scratch_offset,
                   conv.scratch_bytes});
    }
    if (++group == conv.groups) return;
    const index_t banks = ceil_div(filters.count, bank_channels);
    filters.weights += filters.count * filters.pitch;
    filters.factors += banks;
    if (filters.biases != nullptr) filters.biases += banks * bank_channels;
  }
}

template <conv_kind Kind>
status run_embedded_conv(const void* constants, const index_t* /*rows*/, std::byte* arena) noexcept {
  for (const auto* conv = static_cast<const embedded_conv*>(constants); conv != nullptr; conv = conv->next)
    run_part<Kind>(*conv, conv->sliding, conv->input, conv->output, arena);
  return {};
}

template <conv_kind Kind>
status run_embedded_band(const void* constants, const index_t* words, std::byte* arena) noexcept {
  using word = net::call_rows::word;
  const auto& conv = *static_cast<const embedded_conv*>(constants);
  const net::call_rows rows(words);
  const auto cut = [](embedded_images images, index_t height, index_t shift) {
    images.height = height;
    images.offset += shift;
    return images;
  };
  run_part<Kind>(
      conv,
      {for_band(conv.sliding.height, {rows[word::first_row], rows[word::row_count]}, rows[word::input_height]),
       conv.sliding.width},
      cut(conv.input, rows[word::input_row_count], rows.shift(0)),
      cut(conv.output, rows[word::row_count], rows.shift(1)), arena);
  return {};
}

inline status run_embedded_move(const void* /*constants*/, const index_t* words, std::byte* arena) noexcept {
  move_bytes(arena + words[1], arena + words[0], words[2]);
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif
