// Runs a float convolution tile by tile.
#pragma once

#include "tenlay/engine/float_conv/compute.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Those that stay in place are packed into the worker's scratch, unless it holds them from its last tile.
inline float_tile_constants constants_for(const float_conv_state& conv, const float_conv_tiling& tiling,
                                          const conv_tile& tile, const std::byte* stored, std::byte* memory) noexcept {
  const float_conv_weights& packed = conv.packed;
  if (packed.home == weights_home::storage) {
    const index_t first = tile.group * packed.padded_outputs + tile.channel;
    return {bytes_as<const float>(stored) + first, stored + packed.panels_offset + first * packed.channel_bytes,
            stored + packed.winograd_offset + first * packed.winograd_channel_bytes};
  }
  auto* const biases = bytes_as<float>(memory + tiling.biases_offset);
  if (!tile.is_packed)
    pack_float_channels(conv, first_output(packed, tile), tile.channels, biases, memory + tiling.panels_offset);
  return {biases, memory + tiling.panels_offset, nullptr};
}

/// A tile's part of the output, or of the residual.
inline any_image tile_of(const conv_layout& conv, const conv_tile& tile, const any_const_view& whole,
                         index_t n) noexcept {
  any_image part = part_of(any_image_of<float_values>(whole, n), first_output(conv, tile), tile.row, tile.column);
  part.row_stride *= tile.rows == 1 ? 0 : output_spacing(conv, conv.sliding.height);
  part.column_stride =
      tile.columns == 1 ? part.row_stride : part.column_stride * output_spacing(conv, conv.sliding.width);
  return part;
}

template <class Float>
float_pixels<Float> pixels_of(const any_image& part) noexcept {
  return {bytes_as<Float>(part.data), part.row_stride / 4, part.column_stride / 4};
}

inline void run_float_tile(const float_conv_state& conv, const float_conv_tiling& tiling, const conv_tile& tile,
                           const float_tile_constants& constants, const float_conv_views& views, index_t n,
                           std::byte* memory) noexcept {
  const float_conv_weights& packed = conv.packed;
  const float_values values{packed.kernel->casts};
  const size2d pixels{tile.rows, tile.columns};
  const any_image output = tile_of(packed, tile, views.output, n);
  auto* const results = bytes_as<float>(memory + tiling.results_offset);
  const any_image buffered = buffer_image(results, tile.rows, tile.columns, tile.channels);
  const auto suits = [&](const any_image& side) {
    return float_values::suits(side.type, tile.channels == 1 ? 4 : side.channel_stride);
  };

  float_target target{
      pixels_of<float>(suits(output) ? output : buffered), {}, constants.biases, tile.channels, conv.clamp};
  if (!is_absent(views.residual)) {
    const any_image residual = tile_of(packed, tile, views.residual, n);
    if (!suits(residual)) gather_pixels(values, residual, pixels, tile.channels, results, tile.columns * tile.channels);
    target.residual = pixels_of<const float>(suits(residual) ? residual : buffered);
  }
  float_tile_computer(packed, tiling, tile, any_image_of<float_values>(views.input, n), constants, target, memory)
      .run();
  if (!suits(output)) scatter_pixels(values, results, pixels, tile.channels, output);
}

template <class Float>
float_planes<Float> planes_of(const any_image& part) noexcept {
  return {bytes_as<Float>(part.data), part.row_stride / 4, part.channel_stride / 4};
}

inline void run_planar_tile(const float_conv_state& conv, const conv_tile& tile, const float_tile_constants& constants,
                            const float_conv_views& views, index_t n) noexcept {
  const float_conv_weights& packed = conv.packed;
  const any_image input = any_image_of<float_values>(views.input, n);
  planar_block block{{},
                     {},
                     planes_of<float>(tile_of(packed, tile, views.output, n)),
                     tile.rows,
                     tile.columns,
                     tile.channels,
                     constants.biases,
                     bytes_as<const float>(constants.panels),
                     conv.clamp};
  if (packed.depthwise) {
    block.input = planes_of<const float>(part_of(input, tile.channel, 0, 0));
    return packed.kernel->slide_planes(block, {packed.sliding, {input.height, input.width}, {tile.row, tile.column}});
  }
  block.input = planes_of<const float>(part_of(input, tile.group * packed.group_inputs, tile.row, tile.column));
  if (!is_absent(views.residual)) block.residual = planes_of<const float>(tile_of(packed, tile, views.residual, n));
  const auto adjoin = [&](const auto& side) { return side.data == nullptr || side.row_stride == tile.columns; };
  if (adjoin(block.input) && adjoin(block.residual) && adjoin(block.output))
    block.columns *= block.rows, block.rows = 1;
  packed.kernel->multiply_planes(block, packed.group_inputs);
}

inline void run_float_tiles(const float_conv_state& conv, const float_conv_tiling& tiling, const std::byte* packed,
                            const float_conv_views& views, std::byte* scratch_memory,
                            const executor& threads) noexcept {
  for_each_tile(conv.packed, tiling, views.output.sizes(), scratch_memory, threads,
                [&](const conv_tile& tile, index_t n, std::byte* memory) {
                  const float_tile_constants constants = constants_for(conv, tiling, tile, packed, memory);
                  tiling.route.is_planar ? run_planar_tile(conv, tile, constants, views, n)
                                         : run_float_tile(conv, tiling, tile, constants, views, n, memory);
                });
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_float_conv(const float_conv_state& conv, const float_conv_tiling& tiling, const std::byte* packed,
                                 const float_conv_views& views, std::byte* scratch_memory,
                                 const executor& threads) noexcept {
  if (!conv.is_transposed) return run_float_tiles(conv, tiling, packed, views, scratch_memory, threads);
  const window& whole = conv.packed.sliding;
  for_each_phase_state(conv, [&](const conv_phase& phase, float_conv_state& own, index_t offset) {
    const any_view output = outputs_of(whole, phase, views.output);
    if (output.data() == nullptr) return;
    const any_const_view residual =
        is_absent(views.residual) ? views.residual : outputs_of(whole, phase, views.residual);
    const float_conv_views part{views.input, residual, output};
    own.packed.sliding = padded_window(phase, views.input.sizes(), output.sizes());
    run_float_tiles(own,
                    *tile_float_conv(own.packed, output.sizes(), route_for(own.packed, part), threads.concurrency()),
                    packed == nullptr ? nullptr : packed + offset, part, scratch_memory, threads);
  });
}

}  // namespace tenlay::detail
