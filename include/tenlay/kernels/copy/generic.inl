// Transposes in registers. Included once in each tier's namespace and target region, so it has no guard.
//
// V has `bytes`, the type `ints`, `load`, `store`, `load_lanes`, `store_lanes`, `zip_low<Bytes>` and `zip_high<Bytes>`.
// If it `shuffles_bytes`, it also has `repeat_lane`, `shuffle` and `blend`. Zips and shuffles work within each 128-bit
// lane, so each lane is given work of its own while loading or storing, and nothing has to cross between them.
// One with two lanes has `store_lane`. A V that `sorts_channels` has `load_pixels` and `store_pixels` in place of
// `repeat_lane` and `blend`.

/// Hides the sum from the optimiser, which would otherwise keep a pointer for each row of a tile, and spill them.
template <class Byte>
TENLAY_ALWAYS_INLINE void step_pointer(Byte*& pointer, index_t stride) noexcept {
  pointer += stride;
  __asm__("" : "+r"(pointer));
}

/// Taking Count lanes as one array, each round is a perfect shuffle: it rotates the bits of a position left by one.
template <class V, int Bytes, int Rounds, int Count>
TENLAY_ALWAYS_INLINE void zip_rounds(typename V::ints (&values)[Count]) noexcept {
  TENLAY_UNROLL
  for (int round = 0; round < Rounds; ++round) {
    typename V::ints zipped[Count];
    TENLAY_UNROLL
    for (int i = 0; i < Count; i += 2) {
      zipped[i] = V::template zip_low<Bytes>(values[i / 2], values[(i + Count) / 2]);
      zipped[i + 1] = V::template zip_high<Bytes>(values[i / 2], values[(i + Count) / 2]);
    }
    TENLAY_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = zipped[i];
  }
}

/// Reads V::bytes / Bytes rows of 16 bytes, and writes the first `columns` columns.
template <class V, int Bytes>
TENLAY_ALWAYS_INLINE void transpose_tile(const std::byte* src, index_t src_stride, std::byte* dst, index_t dst_stride,
                                         index_t columns = 16 / Bytes) noexcept {
  constexpr int side = 16 / Bytes;
  typename V::ints rows[side];
  TENLAY_UNROLL
  for (int i = 0; i < side; ++i) {
    if (i > 0) step_pointer(src, src_stride);
    rows[i] = V::load_lanes(src, side * src_stride);
  }
  zip_rounds<V, Bytes, __builtin_ctz(side)>(rows);
  TENLAY_UNROLL
  for (int i = 0; i < side; ++i) {
    if (i >= columns) continue;
    if (i > 0) step_pointer(dst, dst_stride);
    V::store(dst, rows[i]);
  }
}

/// Each lane to a place of its own, in rising order: the first lane of each register in turn, then the second of each.
template <class V, int Count>
TENLAY_ALWAYS_INLINE void scatter_lanes(std::byte* to, index_t stride,
                                        const typename V::ints (&values)[Count]) noexcept {
  TENLAY_UNROLL
  for (int i = 0; i < Count * V::bytes / 16; ++i) {
    if (i > 0) step_pointer(to, stride);
    if constexpr (V::bytes == 16) {
      V::store(to, values[i]);
    } else {
      V::store_lane(to, values[i % Count], i / Count);
    }
  }
}

#include "tenlay/simd/cover.inl"

/// A lane holds a number of elements that 3 does not divide, so each channel of three lanes of pixels has a place of
/// its own in one lane. Two blends and a shuffle then make each result.
template <class V, int Bytes, bool ToPlanes>
TENLAY_ALWAYS_INLINE void exchange_three(typename V::ints (&values)[3]) noexcept {
  constexpr const three_channel_masks& masks = three_channels<Bytes>;
  typename V::ints in[3];
  TENLAY_UNROLL
  for (int i = 0; i < 3; ++i) in[i] = ToPlanes ? values[i] : V::shuffle(values[i], V::repeat_lane(masks.from_plane[i]));
  TENLAY_UNROLL
  for (int i = 0; i < 3; ++i) {
    const auto takes = [i](int other) {
      return V::repeat_lane(ToPlanes ? masks.holds(other, i) : masks.holds(i, other));
    };
    const typename V::ints blended = V::blend(V::blend(in[0], in[1], takes(1)), in[2], takes(2));
    values[i] = ToPlanes ? V::shuffle(blended, V::repeat_lane(masks.to_plane[i])) : blended;
  }
}

/// Adjacent pixels, into a register for each channel.
template <class V, int Bytes, int Channels>
TENLAY_ALWAYS_INLINE void load_pixels(const std::byte* from, typename V::ints (&planes)[Channels]) noexcept {
  if constexpr (V::sorts_channels) {
    V::template load_pixels<Bytes>(from, planes);
  } else {
    TENLAY_UNROLL
    for (index_t i = 0; i < Channels; ++i) planes[i] = V::load_lanes(from + 16 * i, index_t{16} * Channels);
    if constexpr (Channels == 3) {
      exchange_three<V, Bytes, true>(planes);
    } else {
      zip_rounds<V, Bytes, __builtin_ctz(16 / Bytes)>(planes);
    }
  }
}

template <class V, int Bytes, int Channels>
TENLAY_ALWAYS_INLINE void store_pixels(std::byte* to, typename V::ints (&planes)[Channels]) noexcept {
  if constexpr (V::sorts_channels && Bytes < 8) {
    V::template store_pixels<Bytes>(to, planes);
  } else {
    if constexpr (Channels == 3) {
      exchange_three<V, Bytes, false>(planes);
    } else {
      zip_rounds<V, Bytes, Channels / 2>(planes);
    }
    V::store_lanes(to, planes);
  }
}

/// Adjacent pixels of 2, 3 or 4 channels to planes.
template <class V, int Bytes, int Channels>
TENLAY_LEAF void deinterleave(index_t pixels, const std::byte* src, std::byte* dst, index_t dst_stride) noexcept {
  cover(pixels, V::bytes / Bytes, [=](index_t first) {
    typename V::ints values[Channels];
    load_pixels<V, Bytes>(src + first * Channels * Bytes, values);
    TENLAY_UNROLL
    for (int c = 0; c < Channels; ++c) V::store(dst + c * dst_stride + first * Bytes, values[c]);
  });
}

template <class V, int Bytes, int Channels>
TENLAY_LEAF void interleave(index_t pixels, const std::byte* src, index_t src_stride, std::byte* dst) noexcept {
  cover(pixels, V::bytes / Bytes, [=](index_t first) {
    typename V::ints values[Channels];
    TENLAY_UNROLL
    for (int c = 0; c < Channels; ++c) values[c] = V::load(src + c * src_stride + first * Bytes);
    store_pixels<V, Bytes>(dst + first * Channels * Bytes, values);
  });
}

/// Any number of channels below a tile's side. A pixel is read as 16 bytes, which run on into the next pixels.
/// @return How many pixels were done: those at the end, which have no next, are left.
template <class V, int Bytes>
TENLAY_LEAF index_t deinterleave_any(index_t pixels, index_t channels, const std::byte* src, std::byte* dst,
                                     index_t dst_stride) noexcept {
  const index_t safe = pixels - (16 / Bytes - 1) / channels;
  if (safe < V::bytes / Bytes) return 0;
  cover(safe, V::bytes / Bytes, [=](index_t first) {
    transpose_tile<V, Bytes>(src + first * channels * Bytes, channels * Bytes, dst + first * Bytes, dst_stride,
                             channels);
  });
  return safe;
}

/// A tile that is one lane tall, along `columns`. Fewer `rows` are still written as 16 bytes.
template <class V, int Bytes>
TENLAY_LEAF void transpose_strip(index_t rows, index_t columns, const std::byte* src, index_t src_stride,
                                 std::byte* dst, index_t dst_stride) noexcept {
  constexpr int side = 16 / Bytes;
  cover(columns, V::bytes / Bytes, [=](index_t first) {
    typename V::ints values[side];
    const std::byte* from = src + first * Bytes;
    TENLAY_UNROLL
    for (int r = 0; r < side; ++r) {
      if (r > 0) step_pointer(from, r < rows ? src_stride : 0);
      values[r] = V::load(from);
    }
    zip_rounds<V, Bytes, __builtin_ctz(side)>(values);
    scatter_lanes<V>(dst + first * dst_stride, dst_stride, values);
  });
}

/// As `deinterleave_any`: the next pixels overwrite the excess.
template <class V, int Bytes>
index_t interleave_any(index_t pixels, index_t channels, const std::byte* src, index_t src_stride,
                       std::byte* dst) noexcept {
  const index_t safe = pixels - (16 / Bytes - 1) / channels;
  if (safe < V::bytes / Bytes) return 0;
  transpose_strip<V, Bytes>(channels, safe, src, src_stride, dst, channels * Bytes);
  return safe;
}

/// For up to 8 channels of bytes, half a tile does: two pixels share a register, and a shuffle closes the gap.
template <class V>
TENLAY_LEAF index_t interleave_up_to_eight(index_t pixels, index_t channels, const std::byte* src, index_t src_stride,
                                           std::byte* dst) noexcept {
  const index_t safe = pixels - (15 - channels) / channels;
  if (safe < V::bytes) return 0;
  std::uint8_t places[V::bytes];
  for (index_t i = 0; i < V::bytes; ++i)
    places[i] = static_cast<std::uint8_t>(i % 16 + (i % 16 < channels ? 0 : 8 - channels));
  const typename V::ints closer = V::load(places);
  cover(safe, V::bytes, [=](index_t first) {
    typename V::ints values[8];
    TENLAY_UNROLL
    for (int c = 0; c < 8; ++c) values[c] = V::load(src + smaller<index_t>(c, channels - 1) * src_stride + first);
    zip_rounds<V, 1, 3>(values);
    TENLAY_UNROLL
    for (auto& pair : values) pair = V::shuffle(pair, closer);
    scatter_lanes<V>(dst + first * channels, 2 * channels, values);
  });
  return safe;
}

template <class V, int Bytes>
TENLAY_LEAF void transpose_tiles(index_t rows, index_t columns, const std::byte* src, index_t src_stride,
                                 std::byte* dst, index_t dst_stride) noexcept {
  cover(columns, 16 / Bytes, [=](index_t c) {
    cover(rows, V::bytes / Bytes, [=](index_t r) {
      transpose_tile<V, Bytes>(src + r * src_stride + c * Bytes, src_stride, dst + c * dst_stride + r * Bytes,
                               dst_stride);
    });
  });
}

/// From adjacent pixels to planes, where a pixel is narrower than a tile. @return How many pixels were done.
template <class V, int Bytes>
index_t pixels_to_planes(index_t pixels, index_t channels, const std::byte* src, std::byte* dst,
                         index_t dst_stride) noexcept {
  constexpr index_t side = 16 / Bytes;
  if constexpr (side > 2) {
    if (channels == 2) return deinterleave<V, Bytes, 2>(pixels, src, dst, dst_stride), pixels;
  }
  if constexpr (side > 2 && V::shuffles_bytes) {
    if (channels == 3) return deinterleave<V, Bytes, 3>(pixels, src, dst, dst_stride), pixels;
  }
  if constexpr (side > 4) {
    if (channels == 4) return deinterleave<V, Bytes, 4>(pixels, src, dst, dst_stride), pixels;
  }
  if constexpr (side > (V::shuffles_bytes ? 4 : 2))
    return deinterleave_any<V, Bytes>(pixels, channels, src, dst, dst_stride);
  return 0;
}

/// The other way. Beyond four channels it is left to registers of up to two lanes.
template <class V, int Bytes>
index_t planes_to_pixels(index_t pixels, index_t channels, const std::byte* src, index_t src_stride,
                         std::byte* dst) noexcept {
  constexpr index_t side = 16 / Bytes;
  if (channels == 2) return interleave<V, Bytes, 2>(pixels, src, src_stride, dst), pixels;
  if (channels == 4) return interleave<V, Bytes, 4>(pixels, src, src_stride, dst), pixels;
  if constexpr (side > 2 && V::shuffles_bytes) {
    if (channels == 3) return interleave<V, Bytes, 3>(pixels, src, src_stride, dst), pixels;
  }
  if constexpr (V::bytes <= 32 && Bytes == 1 && V::shuffles_bytes) {
    if (channels <= 8) return interleave_up_to_eight<V>(pixels, channels, src, src_stride, dst);
  }
  if constexpr (V::bytes <= 32 && side > (V::shuffles_bytes ? 4 : 2)) {
    if (channels < side) return interleave_any<V, Bytes>(pixels, channels, src, src_stride, dst);
  }
  return 0;
}

/// Whatever is too small for V goes to `Smaller`.
template <class V, int Bytes, transpose_fn* Smaller = scalar::transpose<Bytes>>
void transpose(index_t rows, index_t columns, const std::byte* src, index_t src_stride, std::byte* dst,
               index_t dst_stride) noexcept {
  constexpr index_t lanes = V::bytes / Bytes;
  constexpr index_t side = 16 / Bytes;
  if constexpr (V::bytes == 32 && Bytes <= 2) {
    // Where a last whole tile would mostly do again what is done, strips take its place.
    const index_t rest = rows % lanes;
    if (rows >= side && columns >= lanes && rest != 0 && (rest <= side || rows < lanes)) {
      const index_t last = rows - side;
      if (rows > lanes) transpose_tiles<V, Bytes>(rows - rest, columns, src, src_stride, dst, dst_stride);
      if (rest > side) transpose_strip<V, Bytes>(side, columns, src, src_stride, dst, dst_stride);
      return transpose_strip<V, Bytes>(side, columns, src + last * src_stride, src_stride, dst + last * Bytes,
                                       dst_stride);
    }
  }
  if (rows >= lanes && columns >= side)
    return transpose_tiles<V, Bytes>(rows, columns, src, src_stride, dst, dst_stride);

  index_t r = 0;
  index_t c = 0;
  if (rows >= lanes && columns > 1 && src_stride == columns * Bytes) {
    r = pixels_to_planes<V, Bytes>(rows, columns, src, dst, dst_stride);
  } else if (columns >= lanes && rows > 1 && dst_stride == rows * Bytes) {
    c = planes_to_pixels<V, Bytes>(columns, rows, src, src_stride, dst);
  }
  if (r == rows || c == columns) return;
  Smaller(rows - r, columns - c, src + r * src_stride + c * Bytes, src_stride, dst + c * dst_stride + r * Bytes,
          dst_stride);
}

template <class V>
void copy_rows(index_t rows, index_t bytes, const std::byte* src, index_t src_stride, std::byte* dst,
               index_t dst_stride) noexcept {
  if (bytes < V::bytes) return scalar::copy_rows(rows, bytes, src, src_stride, dst, dst_stride);
  const index_t last = bytes - V::bytes;
  for (index_t r = 0; r < rows; ++r) {
    const std::byte* const from = src + r * src_stride;
    std::byte* const to = dst + r * dst_stride;
    index_t at = 0;
    for (; at + V::bytes <= last; at += 2 * V::bytes) {
      V::store(to + at, V::load(from + at));
      V::store(to + at + V::bytes, V::load(from + at + V::bytes));
    }
    if (at < last) V::store(to + at, V::load(from + at));
    if (at < bytes) V::store(to + last, V::load(from + last));
  }
}

/// V also has `stream`. Only whole cache lines are streamed, since a part of one would be written out twice.
template <class V>
void stream_rows(index_t rows, index_t bytes, const std::byte* src, index_t src_stride, std::byte* dst,
                 index_t dst_stride) noexcept {
  constexpr index_t line = 64;
  for (index_t r = 0; r < rows; ++r) {
    const std::byte* const from = src + r * src_stride;
    std::byte* const to = dst + r * dst_stride;
    index_t at = smaller(bytes, static_cast<index_t>((0 - reinterpret_cast<std::uintptr_t>(to)) % line));
    if (at > 0) copy_few_bytes<32>(to, from, at);
    for (; at + line <= bytes; at += line) {
      TENLAY_UNROLL
      for (index_t part = 0; part < line; part += V::bytes) V::stream(to + at + part, V::load(from + at + part));
    }
    if (at < bytes) copy_few_bytes<32>(to + at, from + at, bytes - at);
  }
}
