// Bilinear blends, in every tier's lanes.

inline void blend_columns(const std::int8_t* before, const std::int8_t* after, const std::int32_t* weights,
                          index_t count, std::int32_t* out) noexcept {
  const index_t whole = in_registers(count);
  for (index_t i = 0; i < whole; i += lane_count) {
    const int32_lanes start = widened(before + i);
    store_words(out + i, start * resize_unit + (widened(after + i) - start) * load_words(weights + i));
  }
  if (whole < count) scalar::blend_columns(before + whole, after + whole, weights + whole, count - whole, out + whole);
}

inline void blend_rows(const std::int32_t* above, const std::int32_t* below, std::int32_t weight, resize_rule rule,
                       index_t count, std::int8_t* out) noexcept {
  const std::int32_t ties_away = rule == resize_rule::tflite ? -1 : 0;
  const index_t whole = in_registers(count);
  for (index_t i = 0; i < whole; i += lane_count) {
    const int32_lanes start = load_words(above + i);
    const int32_lanes blend = start * resize_unit + (load_words(below + i) - start) * weight;
    store_narrowed(out + i, (blend + (1 << 19) + (blend >> 31 & ties_away)) >> 20);
  }
  if (whole < count) scalar::blend_rows(above + whole, below + whole, weight, rule, count - whole, out + whole);
}

inline constexpr resize_kernel resize_blend{TENLAY_ROW_NAMED("resize_s8"), resize_kind::blend, blend_columns,
                                            blend_rows};
