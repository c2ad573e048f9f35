// Resizes int8 images.
#pragma once

#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/resize/entry.hpp"
#include "tenlay/engine/resize/strips.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

struct byte_resize : byte_values {
  using blend = std::int32_t;

  static resize_taps taps_of(const resize_axis& axis, index_t output) noexcept { return axis[output]; }

  static void gather_pixel(dtype /*type*/, const std::byte* from, index_t stride, index_t channels,
                           value* to) noexcept {
    if (stride != 1 || channels == 1) {
      for (index_t c = 0; c < channels; ++c) to[c] = static_cast<value>(from[c * stride]);
    } else {
      channels <= 32 ? copy_few_bytes<16>(to, from, channels) : copy_bytes(to, from, channels);
    }
  }

  void blend_columns(const value* before, const value* after, const blend* weights, index_t count,
                     blend* out) const noexcept {
    kernel.blend_columns(before, after, weights, count, out);
  }

  void blend_rows(const blend* above, const blend* below, blend weight, index_t count, value* out) const noexcept {
    kernel.blend_rows(above, below, weight, rule, count, out);
  }

  const resize_kernel& kernel;
  resize_rule rule;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_resize(const resize_kernel& kernel, const resize_params& params, const any_const_view& input,
                             const any_view& output, band place, index_t first_input_row,
                             const executor& threads) noexcept {
  resize_all(byte_resize{{}, kernel, params.rule}, params, input, output, place, first_input_row, threads);
}

}  // namespace tenlay::detail
