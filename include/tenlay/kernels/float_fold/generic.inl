// Pools, reductions, resizes and the passes along a line, in every tier's float lanes.

/// @param channels Those that are left, from `in` on.
template <pool_kind Kind, int Vectors>
TENLAY_ALWAYS_INLINE void pool_registers(const float_pool_block& block, const std::byte* in, index_t channels,
                                         float* out) noexcept {
  fp32_lanes totals[Vectors];
  TENLAY_UNROLL
  for (int v = 0; v < Vectors; ++v) totals[v] = splat(Kind == pool_kind::average ? 0 : no_clamp.low);
  const index_t each = Vectors > 1 ? lane_count : channels;
  for (index_t y = 0; y < block.rows; ++y) {
    for (index_t x = 0; x < block.columns; ++x) {
      const auto* const tap = bytes_as<const float>(in + y * block.row_stride + x * block.column_stride);
      TENLAY_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const fp32_lanes values = load_first(tap + v * lane_count, each);
        totals[v] = Kind == pool_kind::average ? totals[v] + values : largest(totals[v], values);
      }
    }
  }
  TENLAY_UNROLL
  for (int v = 0; v < Vectors; ++v) totals[v] = Kind == pool_kind::average ? totals[v] * block.factor : totals[v];
  clamp_all(totals, block.bounds);
  TENLAY_UNROLL
  for (int v = 0; v < Vectors; ++v) store_first(out + v * lane_count, each, totals[v]);
}

template <pool_kind Kind>
void pool_floats(const float_pool_block& given) noexcept {
  const float_pool_block block = given;  // Stores of vectors could alias the original.
  for (index_t window = 0; window < block.windows; ++window) {
    const std::byte* const in = block.input + window * block.window_stride;
    auto* const out = bytes_as<float>(block.out + window * block.out_stride);
    index_t c = 0;
    for (; c + 4 * lane_count <= block.channels; c += 4 * lane_count)
      pool_registers<Kind, 4>(block, in + 4 * c, 0, out + c);
    for (; c < block.channels; c += lane_count) pool_registers<Kind, 1>(block, in + 4 * c, block.channels - c, out + c);
  }
}

inline void sum_float_columns(const float_columns& given, float* totals) noexcept {
  const float_columns block = given;
  for (index_t y = 0; y < block.rows; ++y) {
    const auto* const row = bytes_as<const float>(block.input + y * block.row_stride);
    for (index_t i = 0; i < block.columns; i += lane_count)
      store_floats(totals + i, load_floats(totals + i) + load_first(row + i, block.columns - i));
  }
}

TENLAY_ALWAYS_INLINE int32_lanes order_keys(int32_lanes bits) noexcept {
  const int32_lanes size = bits & INT32_MAX;
  return size > infinity_bits ? in_each_lane(INT32_MAX) : with_signs_of(size, bits);
}

inline void search_float_columns(const float_columns& given, const column_extremes& given_best) noexcept {
  const float_columns block = given;
  const column_extremes best = given_best;
  const fp32_lanes worst = as_floats(as_signed(splat(no_clamp.low)) ^ best.flip);
  for (index_t y = 0; y < block.rows; ++y) {
    const auto* const row = bytes_as<const float>(block.input + y * block.row_stride);
    const int32_lanes number = in_each_lane(best.first_row + static_cast<std::int32_t>(y));
    for (index_t i = 0; i < block.columns; i += lane_count) {
      auto* const keys = bytes_as<float>(best.keys + i);
      auto* const rows = bytes_as<float>(best.rows + i);
      const int32_lanes next = order_keys(as_signed(pinned(load_first(row + i, block.columns - i, worst))) ^ best.flip);
      const int32_lanes held = as_signed(load_floats(keys));
      store_floats(rows, as_floats(next > held ? number : as_signed(load_floats(rows))));
      store_floats(keys, as_floats(larger_lanes(held, next)));
    }
  }
}

inline void blend_floats(const float* before, const float* after, const float* weights, index_t weight_step,
                         index_t count, float* out) noexcept {
  const fp32_lanes same = splat(*weights);
  for (index_t i = 0; i < count; i += lane_count) {
    const fp32_lanes weight = weight_step == 0 ? same : load_first(weights + i, count - i);
    const fp32_lanes first = load_first(before + i, count - i);
    const fp32_lanes mixed = fused(load_first(after + i, count - i), weight, pinned(first * pinned(1 - weight)));
    store_first(out + i, count - i, as_floats(as_signed(weight) == 0 ? as_signed(first) : as_signed(mixed)));
  }
}

/// Folds a run into four registers in turn, so that no step waits for the one before. Calls fold(total, i, values
/// left).
template <class Fold>
TENLAY_ALWAYS_INLINE void fold_run(index_t count, fp32_lanes (&totals)[4], Fold fold) noexcept {
  index_t i = 0;
  for (; i + 4 * lane_count <= count; i += 4 * lane_count) {
    TENLAY_UNROLL
    for (int way = 0; way < 4; ++way) fold(totals[way], i + way * lane_count, lane_count);
  }
  for (; i < count; i += lane_count) fold(totals[0], i, count - i);
}

inline float largest_float(const float* from, index_t count, float so_far) noexcept {
  const fp32_lanes start = splat(so_far);
  fp32_lanes totals[] = {start, start, start, start};
  fold_run(count, totals, [&](fp32_lanes& total, index_t i, index_t left) {
    total = largest(total, load_first(from + i, left, start));
  });
  const int32_lanes keys =
      order_keys(as_signed(pinned(largest(largest(totals[0], totals[1]), largest(totals[2], totals[3])))));
  std::int32_t key = keys[0];
  for (int lane = 1; lane < lane_count; ++lane) key = larger(key, keys[lane]);
  return from_order_key(key);
}

template <int Power>
float sum_float_powers(const float* from, index_t count, float centre) noexcept {
  const fp32_lanes centres = splat(centre);
  fp32_lanes totals[4] = {};
  fold_run(count, totals, [&](fp32_lanes& total, index_t i, index_t left) {
    const fp32_lanes deviations = pinned(load_first(from + i, left, centres) - centres);
    total = Power == 1 ? total + deviations : fused(deviations, deviations, total);
  });
  return total_of((totals[0] + totals[1]) + (totals[2] + totals[3]));
}

inline float sum_float_decays(const float* from, index_t count, float centre, float factor, float* to) noexcept {
  fp32_lanes total{};
  for (index_t i = 0; i < count; i += lane_count) {
    const fp32_lanes values = decays(pinned(load_first(from + i, count - i, splat(no_clamp.low)) - centre) * factor);
    if (to != nullptr) store_first(to + i, count - i, values);
    total += values;
  }
  return total_of(total);
}

inline void map_affine(const float* from, index_t count, const float_affine& given, float* to) noexcept {
  const float_affine by = given;
  for (index_t i = 0; i < count; i += lane_count) {
    fp32_lanes values = pinned(load_first(from + i, count - i) - by.centre) * by.factor;
    if (by.gains != nullptr) values *= load_first(by.gains + i, count - i);
    if (by.offsets != nullptr) values += load_first(by.offsets + i, count - i);
    store_first(to + i, count - i, values);
  }
}

template <bool Adjacent>
void turn_pairs(const float* from, index_t pairs, const float* cosines, const float* sines, float* to) noexcept {
  for (index_t i = 0; i < pairs; i += lane_count) {
    const index_t left = pairs - i;
    const index_t starts[] = {Adjacent ? 2 * i : i, Adjacent ? 2 * i + lane_count : pairs + i};
    const index_t counts[] = {Adjacent ? 2 * left : left, Adjacent ? 2 * left - lane_count : left};
    const fp32_lanes a = load_first(from + starts[0], counts[0]);
    const fp32_lanes b = counts[1] > 0 ? load_first(from + starts[1], counts[1]) : a;
    const fp32_lanes x = Adjacent ? every_other<0>(a, b) : a;
    const fp32_lanes y = Adjacent ? every_other<1>(a, b) : b;
    const fp32_lanes cosine = load_first(cosines + i, left);
    const fp32_lanes sine = load_first(sines + i, left);
    const fp32_lanes new_x = fused(x, cosine, negated(y * sine));
    const fp32_lanes new_y = fused(y, cosine, x * sine);
    store_first(to + starts[0], counts[0], Adjacent ? interleaved<0>(new_x, new_y, every_lane()) : new_x);
    if (counts[1] > 0)
      store_first(to + starts[1], counts[1], Adjacent ? interleaved<1>(new_x, new_y, every_lane()) : new_y);
  }
}

inline constexpr float_fold_kernel fold_f32{TENLAY_ROW_NAMED("fold_f32"),
                                            float_kind::any,
                                            casts,
                                            {pool_floats<pool_kind::average>, pool_floats<pool_kind::maximum>},
                                            sum_float_columns,
                                            search_float_columns,
                                            blend_floats,
                                            largest_float,
                                            {sum_float_powers<1>, sum_float_powers<2>},
                                            sum_float_decays,
                                            map_affine,
                                            {turn_pairs<true>, turn_pairs<false>}};
