// Reduces int8 tensors.
#pragma once

#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/reduce/entry.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

struct byte_reduction : byte_values {
  class totals;

  const reduce_kernel& kernel;
  std::int32_t flip;
  total_scaling scaling{unit_factors, 0};
  std::int32_t excess = 0;  // What the zero point adds to a sum.
};

class byte_reduction::totals {
 public:
  totals(const byte_reduction& work, index_t count, index_t ways) noexcept : work_(work), kind_(work.kernel.kind) {
    for (index_t i = 0; i < ways * count; ++i)
      sums[i] = kind_ != total_kind::sum ? INT32_MIN : i < count ? -work.excess : 0;
  }

  void fold(const std::byte* input, index_t rows, index_t row_stride, index_t columns, index_t first_row) noexcept {
    work_.kernel.fold({bytes_as<const std::int8_t>(input), rows, row_stride, columns, first_row, work_.flip, sums});
  }

  /// Leaves each output's total among the first `count`.
  void join_ways(index_t count, index_t ways) noexcept {
    for (index_t way = 0; way < ways; ++way) {
      for (index_t i = 0; i < count; ++i) {
        std::int32_t next = sums[way * count + i];
        if (kind_ == total_kind::position)
          next -= static_cast<std::int32_t>((~next & last_row_number) * (ways - 1) + way);
        sums[i] = way == 0 ? next : kind_ == total_kind::sum ? sums[i] + next : larger(sums[i], next);
      }
    }
  }

  void store(index_t count, const any_view& output, index_t offset, index_t stride) noexcept {
    if (kind_ == total_kind::position)
      return store_positions(count, output, offset, stride, [&](index_t i) { return ~sums[i] & last_row_number; });
    for (index_t i = 0; work_.flip != 0 && i < count; ++i) sums[i] = ~sums[i];
    std::int8_t* const out = static_cast<std::int8_t*>(output.data()) + offset;
    std::int8_t bytes[most_reduced_columns];
    work_.kernel.finish(sums, count, work_.scaling, stride == 1 ? out : bytes);
    for (index_t i = 0; stride != 1 && i < count; ++i) out[i * stride] = bytes[i];
  }

  std::int32_t sums[most_reduced_columns];

 private:
  const byte_reduction& work_;
  total_kind kind_;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_reduce(const reduce_kernel& kernel, const reduce_params& params, const any_const_view& input,
                             const any_view& output, const carried_sums& carried, const executor& threads) noexcept {
  byte_reduction work{{}, kernel, finds_smallest(params.kind) ? -1 : 0};
  if (kernel.kind == total_kind::sum) {
    const index_t count = reduced_count(input, output);
    const fixed_point_factor factor = reduce_factor(params, carried.totals != nullptr ? carried.count : count);
    const rounding rule = in_fixed_point(params.rule);
    work.scaling = {normalized({0, factor.multiplier, factor.shift}, rule), params.output_zero_point, rule};
    work.excess = params.input_zero_point * static_cast<std::int32_t>(count);
  }
  reducer(work, params, input, output, carried).run(threads);
}

}  // namespace tenlay::detail
