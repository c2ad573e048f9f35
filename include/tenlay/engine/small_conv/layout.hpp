// The memory of a convolution on a small core.
#pragma once

#include "tenlay/engine/conv/shape.hpp"
#include "tenlay/kernels/small_conv/contract.hpp"

#if TENLAY_SMALL_CORE

namespace tenlay::detail {

/// Storage holds each channel's `channel_factors`, and then the weights in the order O,H,W,I.
struct conv_weights : conv_shape {
  const small_conv_kernel* kernel;
  std::size_t storage_bytes;
};

/// A worker's scratch starts with weights that were not in the kernel's order.
struct conv_tiling {
  index_t chunk_pixels;  // Dense only: how many windows are gathered or widened at once.
  index_t gathered_offset, widened_offset;
  index_t worker_bytes;
  std::size_t scratch_bytes;
};

inline namespace TENLAY_ISA_KEY {

/// The weights of one output channel.
constexpr index_t depth_of(const conv_shape& shape) noexcept {
  return shape.sliding.height.kernel * shape.sliding.width.kernel * shape.group_inputs;
}

constexpr std::string_view kernel_name_of(const conv_weights& packed) noexcept { return packed.kernel->name; }

TENLAY_TARGET_CONSTEXPR inline const small_conv_kernel& kernel_for(const conv_shape& shape) noexcept {
  return choose(small_conv_kernels(), shape.depthwise ? conv_kind::depthwise : conv_kind::dense);
}

constexpr result<conv_weights> lay_out_conv(const conv_shape& shape, const small_conv_kernel& kernel) noexcept {
  const result<std::size_t> total =
      with_alignment_room((checked(depth_of(shape)) + sizeof(channel_factors)) * shape.outputs + conv_header_bytes);
  TENLAY_TRY(total.status().about("weights"));
  return conv_weights{shape, &kernel, *total};
}

/// @param output Sizes from `conv_output_sizes`.
TENLAY_COMPACT constexpr result<conv_tiling> tile_conv(const conv_weights& packed, const dims& output,
                                                       int workers) noexcept {
  constexpr index_t chunk_bytes = 2048;  // Unless one tile of windows is larger.
  conv_tiling tiling{};
  if (output[0] == 0) return tiling;
  const checked depth = depth_of(packed);
  checked bytes = depth * packed.kernel->channels * (packed.depthwise ? 2 : 1);
  if (!packed.depthwise) {
    const bool widens = packed.kernel->widen != nullptr;
    const checked window = widens ? widened_bytes(depth.value()) : depth;
    const index_t tiles =
        window.overflowed() ? 1 : larger<index_t>(chunk_bytes / small_tile_pixels / window.value(), 1);
    tiling.chunk_pixels = smaller(tiles * small_tile_pixels, static_cast<index_t>(output[2] * output[3]));
    tiling.gathered_offset = bytes.value();
    bytes = (bytes + depth * (widens ? smaller(tiling.chunk_pixels, small_tile_pixels) : tiling.chunk_pixels))
                .rounded_up(8);
    tiling.widened_offset = bytes.value();
    if (widens) bytes += window * tiling.chunk_pixels;
  }
  const result<std::size_t> total = with_alignment_room(bytes * workers);
  TENLAY_TRY(total.status().about("scratch"));
  tiling.worker_bytes = bytes.value();
  tiling.scratch_bytes = *total;
  return tiling;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/small_conv/table.hpp"
#endif

#endif
