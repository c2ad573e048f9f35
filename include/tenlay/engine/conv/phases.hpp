// The phases of an int8 transposed convolution.
#pragma once

#include "tenlay/engine/conv/entry.hpp"
#include "tenlay/engine/conv_tiles/phases.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

constexpr result<conv_weights> lay_out_phase(const conv_weights& plain, const window& sliding) noexcept {
  conv_shape shape = as_given(plain);
  shape.sliding = sliding;
  return lay_out_conv(shape, *plain.kernel);
}

/// Enough for any layouts. @param output Sizes from `transposed_conv_output_sizes`.
TENLAY_TARGET_CONSTEXPR inline result<std::size_t> phase_scratch_bound(const conv_weights& whole, const dims& output,
                                                                       int workers) noexcept {
  return most_phase_scratch(whole, output, [&](const conv_weights& packed, const dims& sizes) {
    return tile_conv(packed, sizes, larger(workers, 1));
  });
}

inline void pack_phases(const conv_state& whole, std::byte* start) noexcept {
  for_each_phase_state(whole, [&](const conv_phase& /*phase*/, const conv_state& own, index_t offset) {
    pack_conv(own, start + offset);
  });
}

/// @pre the views passed their checks, and there is as much scratch as `phase_scratch_bound` says.
inline void run_phases(const conv_state& whole, const std::byte* stored, const any_const_view& input,
                       const any_view& output, std::byte* scratch_memory, const executor& threads) noexcept {
  for_each_phase_state(whole, [&](const conv_phase& phase, conv_state& own, index_t offset) {
    const any_view part = outputs_of(whole.packed.sliding, phase, output);
    if (part.data() == nullptr) return;
    own.packed.sliding = padded_window(phase, input.sizes(), part.sizes());
    run_conv(own, *tile_conv(own.packed, part.sizes(), threads.concurrency()),
             stored == nullptr ? nullptr : stored + offset, input, part, scratch_memory, threads);
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/conv/all.hpp"
#endif
