// The step of an embedded convolution, linear layer or transposed convolution. All was checked when it was written.
#pragma once

#include "tenlay/engine/small_conv/dense.hpp"
#include "tenlay/engine/small_conv/depthwise.hpp"
#include "tenlay/kernels/small_conv/table.hpp"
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
  Int8* const start = images.constant != nullptr ? const_cast<Int8*>(images.constant) : words_at<Int8>(arena);
  return {start + images.offset + index * images.batch_stride + channel * images.channel_stride,
          images.height,
          images.width,
          images.channel_stride,
          images.row_stride,
          images.column_stride};
}

template <conv_kind Kind>
inline constexpr const small_conv_kernel& embedded_kernel = choose(list_of<small_conv_table, Kind>, Kind);

template <conv_kind Kind>
status run_embedded_conv(const void* constants, const index_t* /*rows*/, std::byte* arena) noexcept {
  constexpr auto run = Kind == conv_kind::dense ? run_dense : run_depthwise;
  for (const auto* conv = static_cast<const embedded_conv*>(constants); conv != nullptr; conv = conv->next) {
    small_filters filters = conv->filters;
    for (index_t group = 0; group < conv->groups; ++group) {
      for (index_t index = 0; index < conv->batch; ++index) {
        run(embedded_kernel<Kind>, {conv->sliding, filters, conv->inputs, 0, conv->input_zero_point,
                                    image_in<const std::int8_t>(arena, conv->input, index, group * conv->inputs),
                                    image_in<std::int8_t>(arena, conv->output, index, group * filters.count),
                                    arena + conv->scratch_offset, conv->scratch_bytes});
      }
      const index_t banks = ceil_div(filters.count, bank_channels);
      filters.weights += filters.count * filters.pitch;
      filters.factors += banks;
      if (filters.biases != nullptr) filters.biases += banks * bank_channels;
    }
  }
  return {};
}

template <conv_kind Kind>
status run_embedded_band(const void* constants, const index_t* words, std::byte* arena) noexcept {
  const net::call_rows rows(words);
  embedded_conv part = *static_cast<const embedded_conv*>(constants);
  part.input.height = rows[net::call_rows::input_row_count];
  part.output.height = rows[net::call_rows::row_count];
  part.input.offset += rows.shift(0);
  part.output.offset += rows.shift(1);
  part.sliding.height = for_band(part.sliding.height, {rows[net::call_rows::first_row], part.output.height},
                                 rows[net::call_rows::input_height]);
  return run_embedded_conv<Kind>(&part, nullptr, arena);
}

inline status run_embedded_move(const void* /*constants*/, const index_t* words, std::byte* arena) noexcept {
  move_bytes(arena + words[1], arena + words[0], words[2]);
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif
