// Staging and accumulating for int8 convolution. Included once in each tier's namespace and target region.
//
// V has `bytes`, the type `ints`, `load`, `store`, `broadcast32`, its `format`, `stage` and `dot`, which is one step
// in each 32-bit lane. It has what writer.inl needs, and `requantize` for the sums of wide channels. For
// paired steps it has `sum_windows` in place of `dot`. Tiles of `prefetching_width` registers, if any, take weights
// faster than L3 gives them.

#include "tenlay/kernels/conv/writer.inl"

template <class V>
void stage_conv_input(const std::int8_t* src, index_t src_stride, index_t runs, index_t length, std::int32_t zero_point,
                      std::byte* staged) noexcept {
  constexpr index_t value = value_bytes(V::format);
  constexpr index_t step = V::bytes / value;
  if (length < step) return scalar::stage_conv_input<V::format>(src, src_stride, runs, length, zero_point, staged);

  for (index_t run = 0; run < runs; ++run, staged += length * value) {
    const std::int8_t* const from = src + run * src_stride;
    const index_t last = length - step;
    TENLAY_UNROLL_BY(2)
    for (index_t i = 0; i < last; i += step) V::store(staged + i * value, V::stage(from + i, zero_point));
    V::store(staged + last * value, V::stage(from + last, zero_point));
  }
}

/// A kernel that can stage, and finish sums.
template <class V, int Vectors, bool Zipped>
constexpr conv_kernel kernel_of(std::string_view name, isa needs) noexcept {
  constexpr index_t lanes = V::bytes / 4;
  conv_kernel kernel{name,
                     needs,
                     Zipped ? conv_kind::depthwise : conv_kind::dense,
                     V::format,
                     lanes,
                     Vectors * lanes,
                     stage_conv_input<V>,
                     {}};
  kernel.requantize = V::template requantize < Zipped ? Vectors : 1 > ;
  kernel.scale[1] = scale_panel<V, conv_finish::fp32, Vectors, Zipped>;
  kernel.scale[2] = scale_panel<V, conv_finish::fixed_point, Vectors, Zipped>;
  kernel.scale[3] = scale_panel<V, conv_finish::rectified, Vectors, Zipped>;
  kernel.masks_stores = V::masks_stores;
  return kernel;
}

template <class V, int Count>
TENLAY_ALWAYS_INLINE void settle([[maybe_unused]] typename V::ints (&registers)[Count]) noexcept {
  TENLAY_UNROLL
  for (int i = 0; i < Count; ++i) TENLAY_SETTLE(registers[i]);
}

/// Keeps Pixels x Vectors sums in registers for a whole window.
/// @param ahead From each step's weights to a line that a later tile needs.
template <class V, int Pixels, int Vectors>
TENLAY_ALWAYS_INLINE void sum_windows(const conv_block& block, const std::byte* const (&windows)[Pixels], index_t ahead,
                                      typename V::ints (&sums)[Pixels][Vectors]) noexcept {
  TENLAY_UNROLL
  for (int p = 0; p < Pixels; ++p) {
    TENLAY_UNROLL
    for (int v = 0; v < Vectors; ++v) sums[p][v] = V::load(block.panel + v * V::bytes);
  }

  const std::byte* panel = block.panel + Vectors * V::bytes;
  const index_t* tap = block.taps;
  do {
    index_t at = *tap;
    const index_t end = at + 4 * block.steps;
    do {
      typename V::ints weights[Vectors];
      TENLAY_UNROLL
      for (int v = 0; v < Vectors; ++v) weights[v] = V::load(panel + v * V::bytes);
      if constexpr (V::bytes == 32) settle<V>(weights);  // Loaded any later, they cost a Zen 3 a tenth of its speed.
      decltype(V::broadcast32(panel)) inputs[Pixels];
      TENLAY_UNROLL
      for (int next = 0; next < Pixels + V::loads_ahead; ++next) {
        if (next < Pixels) inputs[next] = V::broadcast32(windows[next] + at);
        const int p = next - V::loads_ahead;
        if (p < 0) continue;
        TENLAY_UNROLL
        for (int v = 0; v < Vectors; ++v) sums[p][v] = V::dot(sums[p][v], inputs[p], weights[v]);
      }
      if constexpr (Vectors == V::prefetching_width) prefetch<2>(panel, ahead);
      panel += Vectors * V::bytes;
      at += 4;
    } while (at != end);
  } while (++tap != block.taps + block.tap_count);
}

/// Computes Pixels pixels, and writes the first `count`.
template <int Pixels, class V, conv_finish Finish, int Vectors>
TENLAY_ALWAYS_INLINE void accumulate_tile(const conv_block& block, index_t first_pixel, index_t count,
                                          const conv_writer<V, Finish, Vectors>& writer) noexcept {
  const std::byte* windows[Pixels];
  TENLAY_UNROLL
  for (int p = 0; p < Pixels; ++p) windows[p] = block.pixels[first_pixel + (p < count ? p : 0)];
  typename V::ints sums[Pixels][Vectors];
  if constexpr (V::format == conv_format::paired_i8) {
    V::sum_windows(block, windows, sums);
  } else {
    // In a network, weights come from L3 or memory. Each four tiles bring in the next panel between them.
    const index_t panel_bytes = (block.tap_count * block.steps + 1) * Vectors * V::bytes;
    sum_windows<V>(block, windows, panel_bytes + first_pixel / Pixels % Vectors * V::bytes, sums);
  }
  writer.write(sums, first_pixel * writer.pixel_stride(), count);
}

/// Tiles are up to Pixels x Vectors.
template <class V, conv_finish Finish, int Pixels, int Vectors>
TENLAY_NOINLINE void accumulate_dense(const conv_block& given, const conv_target& target) noexcept {
  if constexpr (Vectors > 1) {
    if (target.channels <= (Vectors - 1) * V::bytes / 4)
      return accumulate_dense<V, Finish, Pixels, Vectors - 1>(given, target);
  }
  const conv_block block = given;  // Stores of vectors could alias the original.
  const conv_writer<V, Finish, Vectors> writer(target);
  index_t pixel = 0;
  if constexpr (V::bytes == 64 && V::format == conv_format::offset_u8 && Vectors == 4 && Pixels > 2) {
    // 512-bit dot products of only two pixels would wait on L2, so a few tiles are one short instead.
    const index_t in_short_tiles = (Pixels - block.pixel_count % Pixels) % Pixels * (Pixels - 1);
    for (; pixel < in_short_tiles && in_short_tiles <= block.pixel_count; pixel += Pixels - 1)
      accumulate_tile<Pixels - 1>(block, pixel, Pixels - 1, writer);
  }
  if constexpr (Pixels > 2) {
    for (; pixel + Pixels <= block.pixel_count; pixel += Pixels) accumulate_tile<Pixels>(block, pixel, Pixels, writer);
  }
  for (; pixel < block.pixel_count; pixel += 2) accumulate_tile<2>(block, pixel, block.pixel_count - pixel, writer);
}

template <class V, int Pixels, int Vectors>
constexpr conv_kernel dense_kernel(std::string_view name, isa needs) noexcept {
  conv_kernel kernel = kernel_of<V, Vectors, false>(name, needs);
  kernel.accumulate[0] = accumulate_dense<V, conv_finish::sums, Pixels, Vectors>;
  return kernel;
}

/// Dot products are so quick that the sums stay in registers. Only wide channels need them, so that tile is small.
template <class V, int Pixels, int Vectors>
constexpr conv_kernel dot_kernel(std::string_view name, isa needs) noexcept {
  // Only on NEON does that finish save enough to earn loops of its own.
  constexpr conv_finish rectified = V::bytes == 16 ? conv_finish::rectified : conv_finish::fixed_point;
  constexpr index_t lanes = V::bytes / 4;
  conv_kernel kernel{
      name,
      needs,
      conv_kind::dense,
      V::format,
      lanes,
      Vectors * lanes,
      stage_conv_input<V>,
      {accumulate_dense<V, conv_finish::sums, 2, Vectors>, accumulate_dense<V, conv_finish::fp32, Pixels, Vectors>,
       accumulate_dense<V, conv_finish::fixed_point, Pixels, Vectors>, accumulate_dense<V, rectified, Pixels, Vectors>},
      V::template requantize<1>};
  kernel.masks_stores = V::masks_stores;
  return kernel;
}
