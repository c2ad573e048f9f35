// Reductions, in every tier's lanes.

template <total_kind Kind, int Registers>
TENLAY_ALWAYS_INLINE void fold_columns(const reduce_block& block, index_t first) noexcept {
  int32_lanes totals[Registers];
  TENLAY_UNROLL
  for (int r = 0; r < Registers; ++r) totals[r] = load_words(block.totals + first + r * lane_count);
  for (index_t y = 0; y < block.rows; ++y) {
    const auto rank = static_cast<std::int32_t>(last_row_number - block.first_row_number - y);
    TENLAY_UNROLL
    for (int r = 0; r < Registers; ++r) {
      const int32_lanes values = widened(block.input + y * block.row_stride + first + r * lane_count);
      if constexpr (Kind == total_kind::sum) totals[r] += values;
      if constexpr (Kind == total_kind::largest) totals[r] = larger_lanes(totals[r], values ^ block.flip);
      if constexpr (Kind == total_kind::position)
        totals[r] = larger_lanes(totals[r], (values ^ block.flip) * (last_row_number + 1) + rank);
    }
  }
  TENLAY_UNROLL
  for (int r = 0; r < Registers; ++r) store_words(block.totals + first + r * lane_count, totals[r]);
}

template <total_kind Kind>
void fold_rows(const reduce_block& given) noexcept {
  reduce_block block = given;  // Stores of vectors could alias the original.
  index_t done = 0;
  for (; done + 4 * lane_count <= block.columns; done += 4 * lane_count) fold_columns<Kind, 4>(block, done);
  for (; done + lane_count <= block.columns; done += lane_count) fold_columns<Kind, 1>(block, done);
  if constexpr (lane_count > 1) {
    block.input += done, block.totals += done, block.columns -= done;
    if (block.columns > 0) scalar::fold_rows<Kind>(block);
  }
}

inline void finish_totals(const std::int32_t* totals, index_t count, const total_scaling& scaling,
                          std::int8_t* out) noexcept {
  const wide_scaler scale(int32_lanes{}, in_each_lane(scaling.factors.multiplier), in_each_lane(scaling.factors.shift),
                          scaling.rule);
  const std::int32_t zero_point = scaling.zero_point;
  const index_t whole = in_registers(count);
  for (index_t i = 0; i < whole; i += lane_count)
    store_narrowed(out + i, clamped_lanes(scale(load_words(totals + i)) + zero_point, -128, 127));
  if (whole < count) scalar::finish_totals(totals + whole, count - whole, scaling, out + whole);
}

inline constexpr reduce_kernel reduce_sum{TENLAY_ROW_NAMED("sum_s8"), total_kind::sum, fold_rows<total_kind::sum>,
                                          finish_totals};
inline constexpr reduce_kernel reduce_largest{TENLAY_ROW_NAMED("largest_s8"), total_kind::largest,
                                              fold_rows<total_kind::largest>, finish_totals};
inline constexpr reduce_kernel reduce_position{TENLAY_ROW_NAMED("position_s8"), total_kind::position,
                                               fold_rows<total_kind::position>, nullptr};
