#pragma once

#include "tenlay/core/spec/pad.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/ops/detail/copy_along.hpp"

namespace tenlay {

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// Each axis has up to three stretches: before the input, the input itself, and after it. A block is one of each, and
/// takes one copy.
TENLAY_ONE_COPY inline void copy_mirrored(const any_const_view& input, const dims& before, mirror mode,
                                          const any_view& output, const executor& threads) noexcept {
  const index_t skipped = mode == mirror::reflect ? 1 : 0;
  const auto border = [&](int axis, int side) {
    return side == 0 ? static_cast<index_t>(before[axis])
                     : output.size(axis) - input.size(axis) - static_cast<index_t>(before[axis]);
  };
  const index_t direction = mode == mirror::edge ? 0 : -1;
  const auto first_side = [&](int axis) { return border(axis, 0) > 0 ? 0 : 1; };
  const auto last_side = [&](int axis) { return border(axis, 2) > 0 ? 2 : 1; };
  int sides[max_rank] = {};
  for (int axis = 0; axis < input.rank(); ++axis) sides[axis] = first_side(axis);

  for (int turned = 0; turned >= 0;) {
    copy_axis axes[max_rank];
    const auto* from = static_cast<const std::byte*>(input.data());
    auto* to = static_cast<std::byte*>(output.data());
    for (int axis = 0; axis < input.rank(); ++axis) {
      const index_t size = input.size(axis);
      const int side = sides[axis];
      axes[axis] = {side == 1 ? size : border(axis, side), byte_stride(input, axis), byte_stride(output, axis)};
      to += (side == 0 ? 0 : border(axis, 0) + (side - 1) * size) * axes[axis].dst_stride;
      if (side == 1) continue;
      const index_t mirrored = mode == mirror::edge ? 1 : axes[axis].size;
      from += (side == 0 ? skipped + mirrored - 1 : size - skipped - 1) * axes[axis].src_stride;
      axes[axis].src_stride *= direction;
    }
    copy_along(axes, input.rank(), size_of(input.dtype()), from, to, threads);
    for (turned = input.rank() - 1; turned >= 0 && ++sides[turned] > last_side(turned); --turned)
      sides[turned] = first_side(turned);
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// As `pad`, with a border that comes from the input's own ends. Never allocates, and on failure writes nothing.
inline status mirror_pad(const any_const_view& input, const dims& before, const dims& after, mirror mode,
                         const any_view& output, const executor& threads = {}) noexcept {
  TENLAY_TRY(input.check().about("input"));
  TENLAY_TRY(
      detail::check_output(output, detail::mirror_output_sizes(input.sizes(), before, after, mode), input.dtype()));
  if (detail::has_no_elements(output.sizes())) return {};
  TENLAY_TRY(detail::check_separate(input, output).about("output"));
  detail::copy_mirrored(input, before, mode, output, threads);
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
