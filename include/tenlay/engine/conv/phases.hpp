// The phases of an int8 transposed convolution.
#pragma once

#include "tenlay/engine/conv/entry.hpp"
#include "tenlay/engine/conv_tiles/phases.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <class Visit>
constexpr result<std::size_t> for_each_phase(const conv_weights& whole, const Visit& visit) noexcept {
  return for_each_phase(
      as_given(whole), [&](const conv_shape& shape) { return lay_out_conv(shape, *whole.kernel); }, visit);
}

/// That of a plain convolution, but for the storage.
constexpr result<conv_weights> with_phases(result<conv_weights> whole) noexcept {
  TENLAY_TRY(whole.status());
  const result<std::size_t> bytes = for_each_phase(*whole, [](const auto&... /*phase*/) { return status(); });
  TENLAY_TRY(bytes.status());
  whole->storage_bytes = *bytes;
  return whole;
}

/// Enough for any layouts. @param output Sizes from `transposed_conv_output_sizes`.
TENLAY_TARGET_CONSTEXPR inline result<std::size_t> phase_scratch_bound(const conv_weights& whole, const dims& output,
                                                                       int workers) noexcept {
  std::size_t most = 0;
  TENLAY_TRY(for_each_phase(whole, [&](const conv_phase& /*phase*/, const conv_weights& packed, index_t /*offset*/) {
               const result<conv_tiling> tiling =
                   tile_conv(packed, largest_phase(whole.sliding, output), larger(workers, 1));
               most = larger(most, tiling->scratch_bytes);
               return tiling.status();
             }).status());
  return most;
}

inline conv_state state_of(conv_state whole, const conv_phase& phase, const conv_weights& packed) noexcept {
  whole.packed = packed;
  if (whole.constants.weights != nullptr) whole.constants.weights += select_taps(phase, whole.constants.strides);
  return whole;
}

inline void pack_phases(const conv_state& whole, std::byte* start) noexcept {
  (void)for_each_phase(whole.packed, [&](const conv_phase& phase, const conv_weights& packed, index_t offset) {
    pack_conv(state_of(whole, phase, packed), start + offset);
    return status();
  });
}

/// @pre the views passed their checks, and there is as much scratch as `phase_scratch_bound` says.
inline void run_phases(const conv_state& whole, const std::byte* stored, const any_const_view& input,
                       const any_view& output, std::byte* scratch_memory, const executor& threads) noexcept {
  (void)for_each_phase(whole.packed, [&](const conv_phase& phase, const conv_weights& packed, index_t offset) {
    const any_view part = outputs_of(whole.packed.sliding, phase, output);
    if (part.data() == nullptr) return status();
    conv_state own = state_of(whole, phase, packed);
    own.packed.sliding = padded_window(phase, input.sizes(), part.sizes());
    run_conv(own, *tile_conv(own.packed, part.sizes(), threads.concurrency()),
             stored == nullptr ? nullptr : stored + offset, input, part, scratch_memory, threads);
    return status();
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/conv/all.hpp"
#endif
