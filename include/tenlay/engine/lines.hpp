// The driver of operators that map each line along one axis.
#pragma once

#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/nest.hpp"
#include "tenlay/engine/values.hpp"
#include "tenlay/kernels/lanes/line.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// How many values pass through the stack at a time.
template <class Values>
inline constexpr index_t line_tile_values = (small_core ? 256 : 16384) / index_t{sizeof(typename Values::value)};

/// Makes the lines runs on the stack. @param across How many there are, and the strides from one to the next.
template <class Values, class Body>
TENLAY_NOINLINE void map_gathered_lines(const Values& values, const byte_line& first, const loop<2>& across, dtype from,
                                        dtype to, const Body& body) noexcept {
  typename Values::value buffer[line_tile_values<Values>];
  const index_t size = first.size;
  values.gather({{across.size, across.strides[0], size}, {size, first.from_step, 1}}, from, first.from, buffer);
  for (index_t i = 0; i < across.size; ++i) {
    auto* const run = bytes_as<std::int8_t>(buffer + i * size);
    body(byte_line{run, run, size, sizeof(buffer[0]), sizeof(buffer[0])});
  }
  values.scatter({{across.size, size, across.strides[1]}, {size, 1, first.to_step}}, buffer, to, first.to);
}

template <class Values>
bool lines_suit(int axis, const any_const_view& input, const any_view& output) noexcept {
  const auto suits = [&](const any_const_view& side) { return Values::suits(side.dtype(), byte_stride(side, axis)); };
  return suits(input) && suits(output);
}

/// Calls body(byte_line) for each, with steps in bytes. Lines that do not suit kernels are gathered, if they fit and
/// are `shortest` or longer. @pre the views are sound, have the same sizes and are not empty.
template <class Values, class Body>
void for_each_line(const Values& values, index_t shortest, int axis, const any_const_view& input,
                   const any_view& output, const executor& threads, const Body& body) noexcept {
  const loop_nest<2> nest(input.rank(), [&](int other) {
    return loop<2>{other == axis ? 1 : input.size(other), {byte_stride(input, other), byte_stride(output, other)}};
  });
  const loop<2>& across = nest.loops[0];
  const index_t size = input.size(axis);
  const bool gathers = !lines_suit<Values>(axis, input, output) && size >= shortest && size <= line_tile_values<Values>;
  const index_t together = larger<index_t>(line_tile_values<Values> / size, 1);
  const index_t tiles = ceil_div(across.size, together);
  share_copy(threads, nest.turns(1) * tiles, input.element_count() * Values::bytes_of(input.dtype()),
             [&](index_t first, index_t count) {
               for (index_t tile = first; tile < first + count; ++tile) {
                 const auto moved = nest.at(1, tile / tiles);
                 const auto line = [&](index_t i) {
                   return byte_line{static_cast<const std::int8_t*>(input.data()) + moved.of[0] + i * across.strides[0],
                                    static_cast<std::int8_t*>(output.data()) + moved.of[1] + i * across.strides[1],
                                    size, byte_stride(input, axis), byte_stride(output, axis)};
                 };
                 const index_t start = tile % tiles * together;
                 const index_t end = smaller(start + together, across.size);
                 if (gathers)
                   map_gathered_lines(values, line(start), {end - start, {across.strides[0], across.strides[1]}},
                                      input.dtype(), output.dtype(), body);
                 for (index_t i = start; !gathers && i < end; ++i) body(line(i));
               }
             });
}

/// int8 kernels take any steps, and a short line does not repay gathering.
template <class Body>
void for_each_line(int axis, const any_const_view& input, const any_view& output, const executor& threads,
                   const Body& body) noexcept {
  for_each_line(byte_values(), 8, axis, input, output, threads, body);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
