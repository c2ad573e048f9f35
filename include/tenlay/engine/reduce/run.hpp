// The reduce driver. Outputs are the columns of a matrix, whose rows are folded in registers. Where the outputs' values
// are not side by side in the input, they are transposed on the stack a tile at a time.
#pragma once

#include <cstdint>

#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/nest.hpp"
#include "tenlay/engine/reduce/entry.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

class reducer {
 public:
  reducer(const reduce_kernel& kernel, const reduce_params& params, const any_const_view& input, const any_view& output,
          const carried_sums& carried) noexcept
      : kernel_(kernel),
        carried_(carried),
        input_(input),
        output_(output),
        kept_(input.rank(),
              [&, next = 0](int axis) mutable {
                const bool reduced = is_reduced(params.axes, axis, input.rank());
                const index_t stride = reduced && !params.keep_axes ? 0 : output.stride(next++);
                return loop<2>{reduced ? 1 : input.size(axis), {stride, input.stride(axis)}};
              }),
        folded_(
            input.rank(),
            [&](int axis) {
              return loop<1>{is_reduced(params.axes, axis, input.rank()) ? input.size(axis) : 1, {input.stride(axis)}};
            }),
        flip_(params.kind == reduction::minimum || params.kind == reduction::arg_min ? -1 : 0) {
    if (kernel.kind != total_kind::sum) return;
    const fixed_point_factor factor =
        reduce_factor(params, carried.totals != nullptr ? carried.count : folded_.turns(0));
    scaling_ = {normalized({0, factor.multiplier, factor.shift}, rounding::double_rounding), params.output_zero_point};
    excess_ = params.input_zero_point * static_cast<std::int32_t>(folded_.turns(0));
  }

  index_t tiles() const noexcept { return kept_.turns(1) * ceil_div(columns().size, most_columns); }

  void reduce_tile(index_t index) const noexcept {
    const index_t x = take_digit(index, ceil_div(columns().size, most_columns)) * most_columns;
    const index_t count = smaller(most_columns, columns().size - x);
    const auto corner = kept_.at(1, index);
    // With few outputs, a row holds several turns of the line, so that it fills registers.
    const index_t ways = count > most_columns / 8 ? 1 : clamped<index_t>(line().size / 16, 1, most_columns / 2 / count);
    std::int32_t totals[most_columns];
    for (index_t i = 0; i < ways * count; ++i)
      totals[i] = kernel_.kind != total_kind::sum ? INT32_MIN : i < count ? -excess_ : 0;
    const std::int8_t* const from =
        static_cast<const std::int8_t*>(input_.data()) + corner.of[1] + x * columns().strides[1];
    for (index_t turn = 0; turn < folded_.turns(1); ++turn)
      fold_line(from + folded_.at(1, turn).of[0], count, ways, totals);
    if (ways > 1) join_ways(count, ways, totals);
    if (carried_.totals != nullptr) {
      std::int32_t* const so_far = carried_.totals + index * columns().size + x;
      for (index_t i = 0; i < count; ++i) so_far[i] = totals[i] += carried_.starts ? 0 : so_far[i];
    }
    if (carried_.finishes) store(totals, count, corner.of[0] + x * columns().strides[0]);
  }

 private:
  static constexpr index_t most_columns = small_core ? 64 : 256;
  static constexpr index_t tile_bytes = small_core ? 256 : 16384;

  const loop<2>& columns() const noexcept { return kept_.loops[0]; }
  const loop<1>& line() const noexcept { return folded_.loops[0]; }

  void fold_line(const std::int8_t* from, index_t count, index_t ways, std::int32_t* totals) const noexcept {
    std::int8_t buffer[tile_bytes];
    const index_t stride = line().strides[0];
    const bool in_place = (count == 1 || columns().strides[1] == 1) && (ways == 1 || stride == count);
    const index_t most = tile_bytes / (ways * count) * ways;
    for (index_t done = 0; done < line().size; done += most) {
      const index_t turns = smaller(most, line().size - done);
      if (!in_place)
        copy_strided_bytes({{turns, stride, count}, {count, columns().strides[1], 1}}, from + done * stride, buffer);
      reduce_block block{in_place ? from + done * stride : buffer,
                         turns / ways,
                         ways * (in_place ? stride : count),
                         ways * count,
                         done / ways,
                         flip_,
                         totals};
      kernel_.fold(block);
      if (turns % ways == 0) continue;
      kernel_.fold({block.input + block.rows * block.row_stride, 1, 0, turns % ways * count,
                    block.first_row_number + block.rows, flip_, totals});
    }
  }

  /// Leaves each output's total among the first `count`.
  void join_ways(index_t count, index_t ways, std::int32_t* totals) const noexcept {
    for (index_t way = 0; way < ways; ++way) {
      for (index_t i = 0; i < count; ++i) {
        std::int32_t next = totals[way * count + i];
        if (kernel_.kind == total_kind::position)
          next -= static_cast<std::int32_t>((~next & last_row_number) * (ways - 1) + way);
        totals[i] = way == 0 ? next : kernel_.kind == total_kind::sum ? totals[i] + next : larger(totals[i], next);
      }
    }
  }

  template <class Index>
  void store_positions(const std::int32_t* totals, index_t count, index_t offset) const noexcept {
    Index* const out = static_cast<Index*>(output_.data()) + offset;
    const index_t stride = columns().strides[0];
    for (index_t i = 0; i < count; ++i) out[i * stride] = ~totals[i] & last_row_number;
  }

  void store(std::int32_t* totals, index_t count, index_t offset) const noexcept {
    if (output_.dtype() == dtype::i32) return store_positions<std::int32_t>(totals, count, offset);
    if (output_.dtype() == dtype::i64) return store_positions<std::int64_t>(totals, count, offset);
    for (index_t i = 0; flip_ != 0 && i < count; ++i) totals[i] = ~totals[i];
    std::int8_t* const out = static_cast<std::int8_t*>(output_.data()) + offset;
    const index_t stride = columns().strides[0];
    std::int8_t bytes[most_columns];
    kernel_.finish(totals, count, scaling_, stride == 1 ? out : bytes);
    for (index_t i = 0; stride != 1 && i < count; ++i) out[i * stride] = bytes[i];
  }

  const reduce_kernel& kernel_;
  const carried_sums& carried_;
  const any_const_view& input_;
  const any_view& output_;
  loop_nest<2> kept_;  // With the output's strides, and then the input's.
  loop_nest<1> folded_;
  std::int32_t flip_;
  total_scaling scaling_{unit_factors, 0};
  std::int32_t excess_ = 0;  // What the zero point adds to a sum.
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_reduce(const reduce_kernel& kernel, const reduce_params& params, const any_const_view& input,
                             const any_view& output, const carried_sums& carried, const executor& threads) noexcept {
  const reducer planned(kernel, params, input, output, carried);
  share_copy(threads, planned.tiles(), input.element_count(), [&](index_t first, index_t count) {
    for (index_t index = first; index < first + count; ++index) planned.reduce_tile(index);
  });
}

}  // namespace tenlay::detail
