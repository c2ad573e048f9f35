// Layer normalization, in every tier's lanes.

inline line_moments moments_of(const byte_line& line) noexcept {
  constexpr index_t most_in_words = lane_count << 14;
  const index_t whole = in_registers(line.size, line.is_adjacent());
  lane_total sum;
  lane_total squares;
  for (index_t first = 0; first < whole; first += most_in_words) {
    uint32_lanes parts[2] = {};
    for (index_t i = first; i < smaller(whole, first + most_in_words); i += lane_count) {
      const uint32_lanes values = as_unsigned(widened(line.from + i * line.from_step) + 128);
      parts[0] += values;
      parts[1] += values * values;
    }
    sum.add(parts[0]);
    squares.add(parts[1]);
  }
  const line_moments rest = whole < line.size ? scalar::moments_of(line.after(whole)) : line_moments{};
  return {sum.value() + rest.sum, squares.value() + rest.squares};
}

/// From position `first` on.
inline void write_normalized(norm_factors by, line_affine affine, byte_line line, index_t first) noexcept {
  const index_t end = first + in_registers(line.size - first, line.is_adjacent());
  for (index_t i = first; i < end; i += lane_count) {
    const int32_lanes centred = widened(line.from + i * line.from_step) * (1 << 16) - by.mean;
    fp32_lanes y = settled_lanes(__builtin_convertvector(centred, fp32_lanes) * by.factor);
    if (affine.gains != nullptr) y = settled_lanes(y * as_floats(load_words(affine.gains + i)));
    if (affine.offsets != nullptr) y += settled_lanes(as_floats(load_words(affine.offsets + i)) * by.offset_factor);
    const int32_lanes steps = as_signed(bounded_magnitudes(y) + rounding_term) - bit_cast<std::int32_t>(rounding_term);
    store_narrowed(line.to + i * line.to_step,
                   clamped_lanes(with_signs_of(steps, as_signed(y)) + by.zero_point, -128, 127));
  }
  if (end < line.size) scalar::write_normalized(by, affine, line, end);
}

inline void normalize_line(const layer_norm_params& params, line_affine affine, const byte_line& line) noexcept {
  write_normalized(norm_factors_for(params, moments_of(line), line.size), affine, line, 0);
}

inline constexpr layer_norm_kernel layer_norm_standard{TENLAY_ROW_NAMED("layer_norm_s8"), layer_norm_kind::standard,
                                                       normalize_line};
