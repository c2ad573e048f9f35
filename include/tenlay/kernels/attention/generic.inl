// Attention, in every tier's float lanes.

/// Lane i gets the total of register i. It overwrites them.
TENLAY_ALWAYS_INLINE fp32_lanes totals_of(fp32_lanes (&sums)[lane_count]) noexcept {
  TENLAY_UNROLL
  for (index_t left = lane_count / 2; left > 0; left /= 2) {
    TENLAY_UNROLL
    for (index_t i = 0; i < left; ++i)
      sums[i] = every_other<0>(sums[2 * i], sums[2 * i + 1]) + every_other<1>(sums[2 * i], sums[2 * i + 1]);
  }
  return sums[0];
}

template <class T>
void score_keys(const float* query, const cached_rows& given, float* scores) noexcept {
  const cached_rows keys = given;  // Stores of vectors could alias the original.
  for (index_t first = 0; first < keys.count; first += lane_count) {
    fp32_lanes sums[lane_count] = {};
    const std::byte* const rows = keys.first + first * keys.stride;
    if (is_rare(keys.count - first < lane_count)) {
      for (index_t i = 0; i < keys.count - first; ++i) {
        fp32_lanes sum{};
        for (index_t k = 0; k < keys.size; k += lane_count)
          sum = fused(load_floats(query + k), load_floats(bytes_as<const T>(rows + i * keys.stride) + k), sum);
        scores[first + i] = total_of(sum);
      }
      return;
    }
    for (index_t k = 0; k < keys.size; k += lane_count) {
      const fp32_lanes part = load_floats(query + k);
      const std::byte* key = rows + k * index_t{sizeof(T)};
      TENLAY_UNROLL
      for (index_t i = 0; i < lane_count; ++i) {
        sums[i] = fused(part, load_floats(bytes_as<const T>(key + i * keys.stride)), sums[i]);
        prefetch<1>(keys.next, (first + i) * keys.stride + k * index_t{sizeof(T)});
      }
    }
    store_floats(scores + first, totals_of(sums));
  }
}

inline void soften_scores(float* scores, index_t count, const running_softmax& state) noexcept {
  const fp32_lanes before = splat(*state.largest);
  fp32_lanes most = before;
  for (index_t i = 0; i < count; i += lane_count) most = raised(most, load_first(scores + i, count - i, before));
  TENLAY_UNROLL
  for (index_t left = lane_count; left > 1; left /= 2)
    most = raised(every_other<0>(most, most), every_other<1>(most, most));
  fp32_lanes total{};
  for (index_t i = 0; i < count; i += lane_count) {
    const fp32_lanes weights = decays(pinned(load_first(scores + i, count - i, splat(no_clamp.low)) - most));
    store_floats(scores + i, weights);
    total += weights;
  }
  *state.largest = most[0];
  *state.kept = decays(pinned(before - most))[0];
  *state.total = *state.total * *state.kept + total_of(total);
}

/// Some registers of each value.
template <class T, int Vectors>
TENLAY_ALWAYS_INLINE void mix_part(const float* weights, const cached_rows& values, index_t first, float kept,
                                   float* sums) noexcept {
  fp32_lanes totals[Vectors];
  TENLAY_UNROLL
  for (int v = 0; v < Vectors; ++v) totals[v] = load_floats(sums + first + v * lane_count) * kept;
  for (index_t i = 0; i < values.count; ++i) {
    const T* const value = bytes_as<const T>(values.first + i * values.stride) + first;
    TENLAY_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      totals[v] = fused(splat(weights[i]), load_floats(value + v * lane_count), totals[v]);
      if (v * lane_count * index_t{sizeof(T)} % 64 == 0)
        prefetch<1>(values.next, i * values.stride + (first + v * lane_count) * index_t{sizeof(T)});
    }
  }
  TENLAY_UNROLL
  for (int v = 0; v < Vectors; ++v) store_floats(sums + first + v * lane_count, totals[v]);
}

template <class T>
void mix_values(const float* weights, const cached_rows& given, float kept, float* sums) noexcept {
  constexpr int together = lane_count < 16 ? 8 : 4;
  const cached_rows values = given;
  index_t first = 0;
  for (; first + together * lane_count <= values.size; first += together * lane_count)
    mix_part<T, together>(weights, values, first, kept, sums);
  for (; first < values.size; first += lane_count) mix_part<T, 1>(weights, values, first, kept, sums);
}

inline constexpr index_t tile_queries = float_tile::vectors * lane_count;

inline void multiply_queries(const tile_product& given) noexcept {
  constexpr int vectors = float_tile::vectors;
  const tile_product product = given;
  for (index_t row = 0; row < product.rows; row += float_tile::rows) {
    float* const out = product.out + row * tile_queries;
    fp32_lanes sums[float_tile::rows * vectors];
    TENLAY_UNROLL
    for (int i = 0; i < float_tile::rows * vectors; ++i)
      sums[i] = product.kept == nullptr
                    ? fp32_lanes{}
                    : load_floats(out + i * lane_count) * load_floats(product.kept + i % vectors * lane_count);
    for (index_t k = 0; k < product.depth; ++k) {
      const float* const a = product.a + row * product.row_stride + k * product.depth_stride;
      fp32_lanes right[vectors];
      TENLAY_UNROLL
      for (int v = 0; v < vectors; ++v) right[v] = load_floats(product.b + k * tile_queries + v * lane_count);
      add_products<float_products, vectors>(
          sums, 0, [&](int r) { return bytes_as<const std::byte>(a + r * product.row_stride); }, right);
    }
    TENLAY_UNROLL
    for (int i = 0; i < float_tile::rows * vectors; ++i) store_floats(out + i * lane_count, sums[i]);
  }
}

TENLAY_ALWAYS_INLINE fp32_lanes where_seen(index_t key, int32_lanes limit, fp32_lanes values,
                                           fp32_lanes otherwise) noexcept {
  return as_floats(in_each_lane(static_cast<std::int32_t>(key)) < limit ? as_signed(values) : as_signed(otherwise));
}

inline void soften_queries(float* scores, index_t count, const std::int32_t* seen,
                           const running_softmax& given) noexcept {
  const running_softmax state = given;
  for (index_t lane = 0; lane < tile_queries; lane += lane_count) {
    const int32_lanes limit = as_signed(load_floats(bytes_as<const float>(seen + lane)));
    const fp32_lanes before = load_floats(state.largest + lane);
    fp32_lanes most = before;
    for (index_t key = 0; key < count; ++key)
      most = raised(most, where_seen(key, limit, load_floats(scores + key * tile_queries + lane), before));
    fp32_lanes total{};
    for (index_t key = 0; key < count; ++key) {
      float* const row = scores + key * tile_queries + lane;
      const fp32_lanes weights = decays(where_seen(key, limit, pinned(load_floats(row) - most), splat(-88)));
      store_floats(row, weights);
      total += weights;
    }
    const fp32_lanes kept = decays(pinned(before - most));
    store_floats(state.largest + lane, most);
    store_floats(state.kept + lane, kept);
    store_floats(state.total + lane, fused(load_floats(state.total + lane), kept, total));
  }
}

inline constexpr attention_kernel attend_f32{TENLAY_ROW_NAMED("attend_f32"),
                                             float_kind::any,
                                             casts,
                                             lane_count,
                                             float_tile::rows,
                                             tile_queries,
                                             {score_keys<float>, score_keys<bf16>, score_keys<f16>},
                                             soften_scores,
                                             {mix_values<float>, mix_values<bf16>, mix_values<f16>},
                                             multiply_queries,
                                             soften_queries};
