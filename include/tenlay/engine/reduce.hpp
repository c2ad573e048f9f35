// The driver of operators that work along one axis.
#pragma once

#include "tenlay/engine/copy/entry.hpp"
#include "tenlay/engine/nest.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Calls body(from, to, line) for each line along the axis, where `line` has its length and its two strides.
/// @pre the views are sound and not empty, and their sizes agree on the other axes.
template <class In, class Out, class Body>
void for_each_line(int axis, const any_const_view& input, const any_view& output, const executor& threads,
                   const Body& body) noexcept {
  const loop<2> line{input.size(axis), {input.stride(axis), output.stride(axis)}};
  const loop_nest<2> nest(input.rank(), [&](int other) {
    return loop<2>{other == axis ? 1 : input.size(other), {input.stride(other), output.stride(other)}};
  });
  share_copy(threads, nest.turns(0), input.element_count(), [&](index_t first, index_t count) {
    for (index_t turn = first; turn < first + count; ++turn) {
      const auto moved = nest.at(0, turn);
      body(static_cast<const In*>(input.data()) + moved.of[0], static_cast<Out*>(output.data()) + moved.of[1], line);
    }
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
