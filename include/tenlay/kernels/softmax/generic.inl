// The softmax and its logarithm, in every tier's lanes.

inline std::int32_t largest_in(const byte_line& line) noexcept {
  const index_t whole = in_registers(line.size, line.is_adjacent());
  int32_lanes best = in_each_lane(whole < line.size ? scalar::largest_in(line.after(whole)) : -128);
  for (index_t i = 0; i < whole; i += lane_count) best = larger_lanes(best, widened(line.from + i * line.from_step));
  std::int32_t largest = -128;
  TENLAY_UNROLL
  for (int lane = 0; lane < lane_count; ++lane) largest = larger<std::int32_t>(largest, best[lane]);
  return largest;
}

inline std::uint64_t weight_sum(const softmax_constants& constants, std::int32_t largest,
                                const byte_line& line) noexcept {
  const std::uint32_t dropped = constants.rule == softmax_rule::tflite ? 12 : 0;
  const std::uint32_t half = std::uint32_t{1} << dropped >> 1U;
  const index_t whole = in_registers(line.size, line.is_adjacent());
  lane_total sum;
  for (index_t i = 0; i < whole; i += lane_count)
    sum.add((looked_up(constants.weights, largest - widened(line.from + i * line.from_step)) + half) >> dropped);
  return sum.value() + (whole < line.size ? scalar::weight_sum(constants, largest, line.after(whole)) : 0);
}

inline void write_shares(const std::uint32_t* weights, std::int32_t largest, share_factors shares,
                         byte_line line) noexcept {
  const index_t whole = in_registers(line.size, line.is_adjacent());
  for (index_t i = 0; i < whole; i += lane_count) {
    const uint32_lanes weight = looked_up(weights, largest - widened(line.from + i * line.from_step));
    const uint32_lanes halves =
        (upper_product(weight + weight, uint32_lanes{} + shares.reciprocal) + shares.nudge) >> shares.shift;
    store_narrowed(line.to + i * line.to_step, smaller_lanes(as_signed((halves + 1) >> 1U), in_each_lane(255)) - 128);
  }
  if (whole < line.size) scalar::write_shares(weights, largest, shares, line.after(whole));
}

inline void write_logarithms(const std::uint32_t* distances, std::int32_t largest, std::int32_t log_of_sum,
                             byte_line line) noexcept {
  const index_t whole = in_registers(line.size, line.is_adjacent());
  for (index_t i = 0; i < whole; i += lane_count) {
    const int32_lanes below =
        as_signed(looked_up(distances, largest - widened(line.from + i * line.from_step))) + log_of_sum;
    store_narrowed(line.to + i * line.to_step, clamped_lanes(127 - ((below + (1 << 21)) >> 22), -128, 127));
  }
  if (whole < line.size) scalar::write_logarithms(distances, largest, log_of_sum, line.after(whole));
}

inline void softmax_line(const softmax_constants& constants, const byte_line& line) noexcept {
  if (line.size < lane_count) return scalar::softmax_line(constants, line);
  const std::int32_t largest = largest_in(line);
  write_shares(constants.weights, largest, shares_of(weight_sum(constants, largest, line), constants), line);
}

inline void log_softmax_line(const softmax_constants& constants, const byte_line& line) noexcept {
  const std::int32_t largest = largest_in(line);
  const std::int64_t log_of_sum = fixed_point_log(static_cast<std::int64_t>(weight_sum(constants, largest, line)));
  write_logarithms(constants.distances, largest, static_cast<std::int32_t>(log_of_sum), line);
}

inline constexpr softmax_kernel softmax_plain{TENLAY_ROW_NAMED("softmax_s8"), softmax_kind::plain, softmax_line};
inline constexpr softmax_kernel softmax_logarithm{TENLAY_ROW_NAMED("log_softmax_s8"), softmax_kind::logarithm,
                                                  log_softmax_line};
