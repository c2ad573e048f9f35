// Looks up rows of a table by their numbers.
#pragma once

#include "tenlay/engine/dynamic_linear/weights.hpp"
#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/ops/convert.hpp"

namespace tenlay {
namespace detail {
inline namespace TENLAY_ISA_KEY {

/// Checks all, and then calls fill(row of the table, that of the output) for each id.
template <class Fill>
status for_each_id(index_t rows, index_t length, const any_const_view& ids, const any_view& output,
                   const Fill& fill) noexcept {
  TENLAY_TRY(check_tensor(ids, ids.dtype() == dtype::i64 ? dtype::i64 : dtype::i32, ids.rank()).about("ids"));
  TENLAY_TRY(check_float_output(output, inserted(ids.sizes(), ids.rank(), length)));
  TENLAY_TRY(check_separate(ids, output).about("output"));
  if (has_no_elements(ids.sizes())) return {};
  const loop_nest<2> places(ids.rank(), [&](int axis) {
    return loop<2>{ids.size(axis), {byte_stride(ids, axis), byte_stride(output, axis)}};
  });
  const auto id_at = [&](index_t turn) -> std::int64_t {
    const std::byte* const from = static_cast<const std::byte*>(ids.data()) + places.at(0, turn).of[0];
    return ids.dtype() == dtype::i64 ? read<std::int64_t>(from) : read<std::int32_t>(from);
  };
  for (index_t turn = 0; turn < places.turns(0); ++turn) {
    if (id_at(turn) < 0 || id_at(turn) >= rows)
      return status(errc::out_of_range, "one is negative, or not below the table's count of rows")
          .about("ids")
          .expecting(rows)
          .got(id_at(turn));
  }
  for (index_t turn = 0; length > 0 && turn < places.turns(0); ++turn) {
    fill(static_cast<index_t>(id_at(turn)),
         any_view(unchecked, static_cast<std::byte*>(output.data()) + places.at(0, turn).of[1], output.dtype(),
                  {length}, {output.stride(ids.rank())}));
  }
  return {};
}

inline void dequantize_row(const grouped_weights& weights, index_t row, const any_view& output) noexcept {
  const index_t size = weights.format.depth / weights.format.groups;
  const index_t step = byte_stride(output, 0);
  for (index_t group = 0; group < weights.format.groups; ++group) {
    const group_factors factors = factors_at(weights, row, group);
    for (index_t first = 0; first < size; first += longest_run) {
      std::int8_t run[longest_run];
      unpack_run(weights, row, group, first, run);
      float values[longest_run];
      for (index_t k = 0; k < longest_run; ++k) values[k] = factors.scale * static_cast<float>(run[k]) + factors.offset;
      std::byte* const to = static_cast<std::byte*>(output.data()) + (group * size + first) * step;
      for (index_t k = 0; k < smaller(size - first, longest_run); ++k)
        write_float(output.dtype(), to + k * step, values[k]);
    }
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Writes the real values of the row that each id names. It reads no other row, and a call that fails writes nothing.
/// @param ids i32 or i64, of any sizes. @param output f32 or bf16, with those sizes and then the length of a row.
inline status embed(const quantized_matrix& table, const any_const_view& ids, const any_view& output) noexcept {
  const result<detail::grouped_weights> weights = detail::checked_weights(table, 0);
  TENLAY_TRY(weights.status());
  TENLAY_TRY(output.check().about("output"));
  for (const any_const_view* part : {&table.values, &table.scales, &table.zero_points, &table.offsets}) {
    if (!detail::is_absent(*part)) TENLAY_TRY(detail::check_separate(*part, output).about("output"));
  }
  return detail::for_each_id(weights->format.rows, weights->format.depth, ids, output,
                             [&](index_t row, const any_view& to) { detail::dequantize_row(*weights, row, to); });
}

/// The same from a matrix of f32, bf16 or f16.
inline status embed(const any_const_view& table, const any_const_view& ids, const any_view& output) noexcept {
  TENLAY_TRY(detail::check_stored_floats(table).about("table"));
  TENLAY_TRY(detail::check_rank(table.rank(), 2).about("table"));
  TENLAY_TRY(output.check().about("output"));
  TENLAY_TRY(detail::check_separate(table, output).about("output"));
  return detail::for_each_id(table.size(0), table.size(1), ids, output, [&](index_t row, const any_view& to) {
    static_cast<void>(convert(*select(table, 0, row), to));
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
