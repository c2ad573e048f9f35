// The driver of operators that map each line along one axis.
#pragma once

#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/nest.hpp"
#include "tenlay/kernels/lanes/line.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr index_t line_tile_bytes = small_core ? 256 : 16384;

/// Makes the lines runs on the stack. @param across How many there are, and the strides from one to the next.
template <class Body>
TENLAY_NOINLINE void map_gathered_lines(const byte_line& first, const loop<2>& across, const Body& body) noexcept {
  std::int8_t buffer[line_tile_bytes];
  const index_t size = first.size;
  copy_strided_bytes({{across.size, across.strides[0], size}, {size, first.from_step, 1}}, first.from, buffer);
  for (index_t i = 0; i < across.size; ++i) body(byte_line{buffer + i * size, buffer + i * size, size, 1, 1});
  copy_strided_bytes({{across.size, size, across.strides[1]}, {size, 1, first.to_step}}, buffer, first.to);
}

/// Calls body(byte_line) for each. @pre the views are sound, have the same sizes and are not empty.
template <class Body>
void for_each_line(int axis, const any_const_view& input, const any_view& output, const executor& threads,
                   const Body& body) noexcept {
  const loop_nest<2> nest(input.rank(), [&](int other) {
    return loop<2>{other == axis ? 1 : input.size(other), {input.stride(other), output.stride(other)}};
  });
  const loop<2>& across = nest.loops[0];
  const index_t size = input.size(axis);
  const bool gathers = (input.stride(axis) != 1 || output.stride(axis) != 1) && size >= 8 && size <= line_tile_bytes;
  const index_t together = larger<index_t>(line_tile_bytes / size, 1);
  const index_t tiles = ceil_div(across.size, together);
  share_copy(threads, nest.turns(1) * tiles, input.element_count(), [&](index_t first, index_t count) {
    for (index_t tile = first; tile < first + count; ++tile) {
      const auto moved = nest.at(1, tile / tiles);
      const auto line = [&](index_t i) {
        return byte_line{static_cast<const std::int8_t*>(input.data()) + moved.of[0] + i * across.strides[0],
                         static_cast<std::int8_t*>(output.data()) + moved.of[1] + i * across.strides[1], size,
                         input.stride(axis), output.stride(axis)};
      };
      const index_t start = tile % tiles * together;
      const index_t end = smaller(start + together, across.size);
      if (gathers) map_gathered_lines(line(start), {end - start, {across.strides[0], across.strides[1]}}, body);
      for (index_t i = start; !gathers && i < end; ++i) body(line(i));
    }
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
