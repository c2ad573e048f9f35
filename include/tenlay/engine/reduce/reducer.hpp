// The reduce driver. Outputs are the columns of a matrix, whose rows are folded in registers. Where the outputs' values
// are not side by side in the input, they are transposed on the stack a tile at a time.
#pragma once

#include "tenlay/core/spec/reduce.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/engine/nest.hpp"
#include "tenlay/engine/values.hpp"

namespace tenlay::detail {

/// For a sum over rows that come some at a time.
struct carried_sums {
  void* totals = nullptr;  // Four bytes for each output, in an order of the engine's own. Null if all rows are there.
  index_t count = 0;       // The values of a whole sum.
  bool starts = true, finishes = true;
};

inline namespace TENLAY_ISA_KEY {

inline constexpr index_t most_reduced_columns = small_core ? 64 : 256;

/// `Work` is `byte_values` or `float_values`, with a type of `totals`. Those have `fold`, `join_ways`, `sums`
/// and `store`.
template <class Work>
class reducer {
  using value = typename Work::value;
  using totals = typename Work::totals;

 public:
  reducer(const Work& work, const reduce_params& params, const any_const_view& input, const any_view& output,
          const carried_sums& carried) noexcept
      : work_(work),
        carried_(carried),
        input_(input),
        output_(output),
        kept_(input.rank(),
              [&, next = 0](int axis) mutable {
                const bool reduced = is_reduced(params.axes, axis, input.rank());
                const index_t stride = reduced && !params.keep_axes ? 0 : output.stride(next++);
                return loop<2>{reduced ? 1 : input.size(axis), {stride, input_stride(axis)}};
              }),
        folded_(input.rank(), [&](int axis) {
          return loop<1>{is_reduced(params.axes, axis, input.rank()) ? input.size(axis) : 1, {input_stride(axis)}};
        }) {}

  void run(const executor& threads) const noexcept {
    const index_t tiles = kept_.turns(1) * ceil_div(columns().size, most_reduced_columns);
    share_copy(threads, tiles, input_.element_count() * bytes, [&](index_t first, index_t count) {
      for (index_t index = first; index < first + count; ++index) reduce_tile(index);
    });
  }

 private:
  static constexpr index_t bytes = sizeof(value);
  static constexpr index_t tile_values = small_core ? 256 : 16384 / bytes;

  index_t input_stride(int axis) const noexcept {
    return wrapping_product(input_.stride(axis), Work::bytes_of(input_.dtype()));
  }
  const loop<2>& columns() const noexcept { return kept_.loops[0]; }
  const loop<1>& line() const noexcept { return folded_.loops[0]; }

  void reduce_tile(index_t index) const noexcept {
    constexpr index_t most = most_reduced_columns;
    const index_t x = take_digit(index, ceil_div(columns().size, most)) * most;
    const index_t count = smaller(most, columns().size - x);
    const auto corner = kept_.at(1, index);
    // With few outputs, a row holds several turns of the line, so that it fills registers.
    const index_t ways = count > most / 8 ? 1 : clamped<index_t>(line().size / 16, 1, most / 2 / count);
    totals so_far(work_, count, ways);
    const std::byte* const from =
        static_cast<const std::byte*>(input_.data()) + corner.of[1] + x * columns().strides[1];
    for (index_t turn = 0; turn < folded_.turns(1); ++turn)
      fold_line(from + folded_.at(1, turn).of[0], count, ways, so_far);
    if (ways > 1) so_far.join_ways(count, ways);
    if (carried_.totals != nullptr) {
      auto* const sums = so_far.sums;
      auto* const kept = static_cast<std::remove_const_t<decltype(sums)>>(carried_.totals) + index * columns().size + x;
      for (index_t i = 0; i < count; ++i) kept[i] = sums[i] += carried_.starts ? 0 : kept[i];
    }
    if (carried_.finishes) so_far.store(count, output_, corner.of[0] + x * columns().strides[0], columns().strides[0]);
  }

  void fold_line(const std::byte* from, index_t count, index_t ways, totals& so_far) const noexcept {
    value buffer[tile_values];
    const index_t stride = line().strides[0];
    const bool in_place = Work::suits(input_.dtype(), count == 1 ? bytes : columns().strides[1]) &&
                          (ways == 1 || stride == count * bytes);
    const index_t most = tile_values / (ways * count) * ways;
    for (index_t done = 0; done < line().size; done += most) {
      const index_t turns = smaller(most, line().size - done);
      if (!in_place)
        work_.gather({{turns, stride, count}, {count, columns().strides[1], 1}}, input_.dtype(), from + done * stride,
                     buffer);
      const std::byte* const first = in_place ? from + done * stride : bytes_as<std::byte>(buffer);
      const index_t rows = turns / ways;
      const index_t row_stride = ways * (in_place ? stride : count * bytes);
      so_far.fold(first, rows, row_stride, ways * count, done / ways);
      if (turns % ways != 0) so_far.fold(first + rows * row_stride, 1, 0, turns % ways * count, done / ways + rows);
    }
  }

  const Work& work_;
  const carried_sums& carried_;
  const any_const_view& input_;
  const any_view& output_;
  loop_nest<2> kept_;  // With the output's strides, and then the input's in bytes.
  loop_nest<1> folded_;
};

/// Stores position_of(i) for each of `count` outputs, which are int32 or int64.
template <class PositionOf>
void store_positions(index_t count, const any_view& output, index_t offset, index_t stride,
                     PositionOf position_of) noexcept {
  const auto store = [&](auto* out) {
    for (index_t i = 0; i < count; ++i) out[offset + i * stride] = position_of(i);
  };
  output.dtype() == dtype::i32 ? store(static_cast<std::int32_t*>(output.data()))
                               : store(static_cast<std::int64_t*>(output.data()));
}

/// Checks a call on a band of rows, whose views are sound. @param made The operator.
template <class Operator>
TENLAY_ONE_COPY result<carried_sums> carried_for(const Operator& made, const reduce_params& params,
                                                 const any_const_view& input, const any_view& output, band place,
                                                 scratch totals) noexcept {
  if (!sums_images(params, input.rank()))
    return status(errc::unsupported, "only a mean or a sum over H and W takes bands of rows");
  TENLAY_TRY(check_output(output, made.output_sizes(with_height(input.sizes(), place.input_height)), output.dtype()));
  const row_span rows{place.first_row, input.size(row_axis)};
  TENLAY_TRY(check_rows(rows, place.input_height));
  buffer held;
  TENLAY_TRY(held.acquire(totals, 4 * static_cast<std::size_t>(output.element_count())));
  if (!is_aligned(totals.data, dtype::i32))
    return status(errc::misaligned, "is not aligned to four bytes").about("totals");
  TENLAY_TRY(check_separate(input, output).about("output"));
  TENLAY_TRY(check_buffers(input, output, held, {}));
  return carried_sums{totals.data, place.input_height * input.size(3), rows.first == 0,
                      rows.end() == place.input_height};
}

/// How many values of this input go into each output.
inline index_t reduced_count(const any_const_view& input, const any_view& output) noexcept {
  return input.element_count() / output.element_count();
}

constexpr bool finds_smallest(reduction kind) noexcept {
  return kind == reduction::minimum || kind == reduction::arg_min;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
