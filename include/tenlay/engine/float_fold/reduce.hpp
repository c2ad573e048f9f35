// Reduces float tensors.
#pragma once

#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/float_fold/entry.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

struct float_reduction : float_values {
  class totals;

  const float_fold_kernel& kernel;
  reduction kind;
  float factor;  // Of a sum.
};

class float_reduction::totals {
 public:
  totals(const float_reduction& work, index_t count, index_t ways) noexcept
      : work_(work), flip_(finds_smallest(work.kind) ? INT32_MIN : 0), adds_(work.kind <= reduction::sum) {
    const index_t used = smaller(round_up(ways * count, 16), most_reduced_columns);
    fill_bytes(sums, 0, 4 * used);
    for (index_t i = 0; !adds_ && i < used; ++i) keys_[i] = -infinity_bits, rows_[i] = 0;
  }

  void fold(const std::byte* input, index_t rows, index_t row_stride, index_t columns, index_t first_row) noexcept {
    if (adds_) return work_.kernel.sum_columns({input, rows, row_stride, columns}, sums);
    work_.kernel.search_columns({input, rows, row_stride, columns},
                                {keys_, rows_, static_cast<std::int32_t>(first_row), flip_});
  }

  /// Leaves each output's total among the first `count`.
  void join_ways(index_t count, index_t ways) noexcept {
    for (index_t way = 0; way < ways; ++way) {
      for (index_t i = 0, at = way * count; i < count; ++i, ++at) {
        if (adds_) {
          sums[i] += way == 0 ? 0 : sums[at];
          continue;
        }
        const auto position = static_cast<std::int32_t>(rows_[at] * ways + way);
        if (way == 0 || keys_[at] > keys_[i] || (keys_[at] == keys_[i] && position < rows_[i]))
          keys_[i] = keys_[at], rows_[i] = position;
      }
    }
  }

  void store(index_t count, const any_view& output, index_t offset, index_t stride) noexcept {
    if (gives_position(work_.kind))
      return store_positions(count, output, offset, stride, [&](index_t i) { return rows_[i]; });
    if (work_.kind == reduction::mean) work_.kernel.affine(sums, count, {0, work_.factor}, sums);
    for (index_t i = 0; !adds_ && i < count; ++i)
      write(sums + i, bit_cast<std::int32_t>(from_order_key(keys_[i])) ^ (keys_[i] == 0 ? 0 : flip_));
    const index_t bytes = bytes_of(output.dtype());
    work_.scatter({{count, 1, stride * bytes}}, sums, output.dtype(),
                  static_cast<std::byte*>(output.data()) + offset * bytes);
  }

  float sums[most_reduced_columns];

 private:
  std::int32_t keys_[most_reduced_columns], rows_[most_reduced_columns];
  const float_reduction& work_;
  std::int32_t flip_;
  bool adds_;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_float_reduce(const float_fold_kernel& kernel, const reduce_params& params,
                                   const any_const_view& input, const any_view& output, const carried_sums& carried,
                                   const executor& threads) noexcept {
  const index_t count = carried.totals != nullptr ? carried.count : reduced_count(input, output);
  const float_reduction work{{kernel.casts}, kernel, params.kind, 1 / static_cast<float>(count)};
  reducer(work, params, input, output, carried).run(threads);
}

}  // namespace tenlay::detail
