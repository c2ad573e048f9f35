#pragma once

#include "tenlay/core/spec/pad.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/ops/copy.hpp"

namespace tenlay {

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// With no test for overlap, which for a part can fail where that for the whole did not.
inline void copy_apart(const any_const_view& source, const any_view& destination, const executor& threads) noexcept {
  const index_t element = size_of(source.dtype());
  copy_axis axes[max_rank];
  for (int axis = 0; axis < source.rank(); ++axis) {
    const index_t bytes = source.size(axis) == 1 ? 0 : element;
    axes[axis] = {source.size(axis), source.stride(axis) * bytes, destination.stride(axis) * bytes};
  }
  copy_nest nest;
  plan_copy(source.rank() > 0 ? axes : nullptr, source.rank(), element, transpose_kernels(), nest);
  run_copy(nest, source.data(), destination.data(), threads);
}

/// Each axis from this one on has up to three stretches. A block is one of each, and takes one copy.
inline void copy_mirrored(const any_const_view& input, const dims& before, mirror mode, int axis,
                          const any_view& output, const executor& threads) noexcept {
  if (axis == input.rank()) return copy_apart(*broadcast(input, output.sizes()), output, threads);
  const index_t size = input.size(axis);
  const auto start = static_cast<index_t>(before[axis]);
  const index_t ends[] = {0, start, start + size, output.size(axis)};
  const index_t skipped = mode == mirror::reflect ? 1 : 0;
  for (int side = 0; side < 3; ++side) {
    if (ends[side] == ends[side + 1]) continue;
    const index_t count = mode == mirror::edge ? 1 : ends[side + 1] - ends[side];
    const index_t first = side == 0 ? skipped : size - skipped - count;
    const any_const_view part = side == 1 ? input : *flip(*slice(input, axis, first, first + count), axis);
    copy_mirrored(part, before, mode, axis + 1, *slice(output, axis, ends[side], ends[side + 1]), threads);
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
  detail::copy_mirrored(input, before, mode, 0, output, threads);
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
