// The entries of a convolution on a small core. Weights that are read in place are prepared some filters at a time.
#pragma once

#include "tenlay/engine/small_conv/dense.hpp"
#include "tenlay/engine/small_conv/depthwise.hpp"
#include "tenlay/engine/small_conv/pack.hpp"

#if TENLAY_SMALL_CORE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Filters from `first` on, as many as its room in scratch takes. @pre `most` of them share a group.
TENLAY_NOINLINE inline small_filters prepared_filters(const conv_state& conv, index_t first, index_t most,
                                                      std::byte* memory, index_t room) noexcept {
  const bool borrows = can_borrow_weights(conv);
  const index_t pitch = borrows ? 0 : filter_pitch(conv.packed).value();
  const index_t in_a_bank = borrows ? bank_channels : (room - bank_constant_bytes) / pitch;
  const index_t fit =
      in_a_bank < bank_channels ? in_a_bank : room / (bank_constant_bytes + bank_channels * pitch) * bank_channels;
  return pack_filters(conv, first, smaller(most, fit), memory, borrows ? conv.packed.kernel : nullptr);
}

/// The output channels from `first` to before `end` of one image. @pre they share a group, and `first` starts a bank.
inline void run_channels(const conv_state& conv, const std::byte* packed, index_t first, index_t end,
                         const image<const std::int8_t>& input, const image<std::int8_t>& output, std::byte* memory,
                         index_t bytes) noexcept {
  const conv_shape& shape = conv.packed;
  const bool in_place = shape.home == weights_home::in_place;
  const index_t room = in_place ? small_filter_room(shape).value() : 0;
  const index_t group = first / shape.group_outputs;
  const index_t multiplier = depth_multiplier(shape);
  while (first < end) {
    const small_filters filters =
        in_place ? prepared_filters(conv, first, end - first, memory, room)
                 : some_of(filters_in(conv, shape.group_outputs,
                                      packed + group * filter_bytes(shape, shape.group_outputs).value()),
                           first % shape.group_outputs, end - first);
    const index_t channel = shape.depthwise ? first / multiplier : group * shape.group_inputs;
    (shape.depthwise ? run_depthwise : run_dense)(
        *conv.packed.kernel,
        {shape.sliding, filters, shape.depthwise ? multiplier : shape.group_inputs, first % multiplier,
         conv.input_zero_point, input.data == nullptr ? input : part_of(input, channel, 0, 0),
         part_of(output, first, 0, 0), memory + room, bytes - room});
    first += filters.count;
  }
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY bool pack_conv(const conv_state& conv, std::byte* packed) noexcept {
  const index_t count = conv.packed.group_outputs;
  for (index_t group = 0; group < conv.packed.groups; ++group)
    pack_filters(conv, group * count, count, packed + group * filter_bytes(conv.packed, count).value());
  return true;
}

TENLAY_ENTRY result<conv_tiling> plan_conv(const conv_state& conv, const any_const_view& input, const any_view& output,
                                           const executor& threads) noexcept {
  TENLAY_TRY(check_conv_views(conv.packed, input, output));
  return tile_conv(conv.packed, output.sizes(), threads.concurrency());
}

TENLAY_ENTRY void run_conv(const conv_state& conv, const conv_tiling& tiling, const std::byte* packed,
                           const any_const_view& input, const any_view& output, std::byte* scratch_memory,
                           const executor& threads) noexcept {
  const conv_shape& shape = conv.packed;
  const index_t share = round_up(ceil_div(shape.outputs, threads.concurrency()), bank_channels);
  const index_t shares = ceil_div(shape.group_outputs, share);
  threads.run(output.size(0) * shape.groups * shares, [&](int worker, index_t index) {
    const index_t skipped = take_digit(index, shares) * share;
    const index_t first = take_digit(index, shape.groups) * shape.group_outputs + skipped;
    run_channels(conv, packed, first, first + smaller(share, shape.group_outputs - skipped),
                 image_of<const std::int8_t>(input, index), image_of<std::int8_t>(output, index),
                 scratch_memory + worker * tiling.worker_bytes, tiling.worker_bytes);
  });
}

}  // namespace tenlay::detail

#endif
