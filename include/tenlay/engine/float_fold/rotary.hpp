// Turns each head by the angles of its position.
#pragma once

#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/float_fold/entry.hpp"

namespace tenlay::detail {

TENLAY_ENTRY void run_float_rotary(const float_fold_kernel& kernel, rotary_pairs pairs, const any_const_view& input,
                                   const any_const_view& cosines, const any_const_view& sines, const any_view& output,
                                   const executor& threads) noexcept {
  const int last = input.rank() - 1;
  const loop_nest<4> heads(last, [&](int axis) {
    return loop<4>{input.size(axis),
                   {broadcast_stride(cosines, input.rank(), axis), broadcast_stride(sines, input.rank(), axis),
                    byte_stride(input, axis), byte_stride(output, axis)}};
  });
  const index_t size = input.size(last);
  const index_t turned = cosines.size(cosines.rank() - 1);
  const index_t steps[] = {byte_stride(input, last), byte_stride(output, last)};
  const bool is_direct = float_values::suits(input.dtype(), steps[0]) && float_values::suits(output.dtype(), steps[1]);
  const auto turn_head = [&](const float* cosine, const float* sine, const std::byte* from, std::byte* to) {
    const auto turn = kernel.turn[static_cast<int>(pairs)];
    if (is_direct) {
      if (from != to) copy_bytes(to + 8 * turned, from + 8 * turned, 4 * (size - 2 * turned));
      return turn(bytes_as<const float>(from), turned, cosine, sine, bytes_as<float>(to));
    }
    const float_values values{kernel.casts};
    float head[most_rotary_values];
    values.gather({{size, steps[0], 1}}, input.dtype(), from, head);
    turn(head, turned, cosine, sine, head);
    values.scatter({{size, 1, steps[1]}}, head, output.dtype(), to);
  };
  share_copy(threads, heads.turns(0), 4 * input.element_count(), [&](index_t first, index_t count) {
    for (index_t head = first; head < first + count; ++head) {
      const auto moved = heads.at(0, head);
      turn_head(static_cast<const float*>(cosines.data()) + moved.of[0],
                static_cast<const float*>(sines.data()) + moved.of[1],
                static_cast<const std::byte*>(input.data()) + moved.of[2],
                static_cast<std::byte*>(output.data()) + moved.of[3]);
    }
  });
}

}  // namespace tenlay::detail
