// The state of a created convolution on a small core.
#pragma once

#include "tenlay/engine/conv_tiles/stored.hpp"
#include "tenlay/engine/small_conv/sizes.hpp"

#if TENLAY_SMALL_CORE

namespace tenlay::detail {

/// Storage holds each group's filters in turn.
struct conv_weights : conv_shape {
  const small_conv_kernel* kernel;
  std::size_t storage_bytes;
};

/// Where weights are read in place, a worker's scratch starts with the room to prepare some.
struct conv_tiling {
  index_t worker_bytes;
  std::size_t scratch_bytes;
};

inline namespace TENLAY_ISA_KEY {

constexpr std::string_view kernel_name_of(const conv_weights& packed) noexcept { return packed.kernel->name; }

constexpr const conv_shape& as_given(const conv_weights& packed) noexcept { return packed; }
constexpr conv_weights preferred_layout(const conv_weights& plain) noexcept { return plain; }

TENLAY_TARGET_CONSTEXPR inline const small_conv_kernel& kernel_for(const conv_shape& shape) noexcept {
  return choose(small_conv_kernels(), shape.depthwise ? conv_kind::depthwise : conv_kind::dense);
}

TENLAY_COMPACT constexpr result<conv_weights> lay_out_conv(const conv_shape& shape,
                                                           const small_conv_kernel& kernel) noexcept {
  const result<std::size_t> total =
      with_alignment_room(filter_bytes(shape, shape.group_outputs) * shape.groups + conv_header_bytes);
  TENLAY_TRY(total.status().about("weights"));
  return conv_weights{shape, &kernel, *total};
}

/// @param output Sizes from `conv_output_sizes`.
TENLAY_COMPACT constexpr result<conv_tiling> tile_conv(const conv_weights& packed, const dims& output,
                                                       int workers) noexcept {
  if (output[0] == 0) return conv_tiling{};
  const checked bytes = small_worker_bytes(packed, {static_cast<index_t>(output[2]), static_cast<index_t>(output[3])},
                                           packed.kernel->widens);
  const result<std::size_t> total = with_alignment_room(bytes * workers);
  TENLAY_TRY(total.status().about("scratch"));
  return conv_tiling{bytes.value(), *total};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/small_conv/table.hpp"
#endif

#endif
