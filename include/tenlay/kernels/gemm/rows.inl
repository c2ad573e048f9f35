// The steps before and after a matrix product. V is as in generic.inl.

template <class V>
void widen_row(const bf16* row, index_t count, std::byte* staged) noexcept {
  constexpr index_t lanes = V::bytes / 4;
  index_t k = 0;
  for (; k + lanes <= count; k += lanes) V::store(staged + 4 * k, V::widen(row + k));
  scalar::widen_row(row + k, count - k, staged + 4 * k);
}

template <class V, int Vectors>
void pack_rows(const void* b, index_t stride, index_t pairs, index_t panels, std::byte* packed) noexcept {
  constexpr index_t width = Vectors * V::bytes / 4;
  for (index_t pair = 0; pair < pairs; ++pair) {
    for (index_t panel = 0; panel < panels; ++panel) {
      const bf16* const from = static_cast<const bf16*>(b) + 2 * pair * stride + panel * width;
      std::byte* const to = packed + (panel * pairs + pair) * 4 * width;
      TENLAY_UNROLL
      for (int half = 0; half < Vectors / 2; ++half) {
        const typename V::ints even = V::load(from + half * V::bytes / 2);
        const typename V::ints odd = V::load(from + stride + half * V::bytes / 2);
        const typename V::ints zipped[] = {V::template zip_low<2>(even, odd), V::template zip_high<2>(even, odd)};
        V::store_lanes(to + 2 * half * V::bytes, zipped);
      }
    }
  }
}

template <class V>
void scale_row(float* sums, index_t count, const float* addend, const gemm_params& params) noexcept {
  const typename V::floats alpha = V::splat(params.alpha);
  const typename V::floats beta = V::splat(params.beta);
  const typename V::floats low = V::splat(params.clamp.low);
  const typename V::floats high = V::splat(params.clamp.high);
  for (index_t i = 0; i < count; i += V::bytes / 4) {
    typename V::floats value = alpha * V::load_floats(sums + i);
    if (addend != nullptr) value = V::multiply_add(value, beta, V::load_floats(addend + i));
    V::store(sums + i, V::clamp(value, low, high));
  }
}

template <class V>
void narrow_row(const float* sums, index_t count, bf16* out) noexcept {
  constexpr index_t lanes = V::bytes / 4;
  index_t i = 0;
  for (; i + lanes <= count; i += lanes) V::store_narrowed(out + i, V::load_floats(sums + i));
  scalar::narrow_row(sums + i, count - i, out + i);
}
