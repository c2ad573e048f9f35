// Products of f32 matrices, in every tier's float lanes.

inline void pack_float_rows(const void* b, index_t stride, index_t steps, index_t panels, std::byte* packed) noexcept {
  constexpr index_t width = float_tile::vectors * lane_count;
  for (index_t step = 0; step < steps; ++step) {
    const float* const row = static_cast<const float*>(b) + step * stride;
    for (index_t panel = 0; panel < panels; ++panel) {
      float* const to = bytes_as<float>(packed) + (panel * steps + step) * width;
      TENLAY_UNROLL
      for (index_t c = 0; c < width; c += lane_count) store_floats(to + c, load_floats(row + panel * width + c));
    }
  }
}

inline constexpr gemm_kernel gemm_f32{TENLAY_ROW_NAMED("gemm_f32"),
                                      gemm_kind::f32,
                                      float_tile::rows,
                                      float_tile::vectors* lane_count,
                                      nullptr,
                                      multiply<float_products, float_tile::rows, float_tile::vectors>,
                                      pack_float_rows,
                                      dot_rows<float_products, float_tile::registers / 8>,
                                      scale_row<float_products>,
                                      casts};
