// Conversions through float. Included once in each tier's namespace and target region.
//
// V has `bytes`, `floats`, `load_floats`, `splat`, `load_as<Type>`, `shift_and_scale` and `quantize`; and for four
// registers at once, `store_integers` and `store_floats`.
// The dtypes are switched on inside the loop: the branches predict perfectly, and one loop serves all 36 pairs.

template <class V, dtype Type>
TENLAY_ALWAYS_INLINE void load_four(const std::byte* from, index_t first, typename V::floats (&values)[4]) noexcept {
  TENLAY_UNROLL
  for (int i = 0; i < 4; ++i)
    values[i] = V::template load_as<Type>(from + (first + i * (V::bytes / 4)) * size_of(Type));
}

template <class V, bool PerElement>
void convert_whole_steps(const convert_run& given) noexcept {
  using floats = typename V::floats;
  constexpr index_t lanes = V::bytes / 4;
  const convert_run run = given;  // Stores of bytes could alias the original.
  const floats subtract = V::splat(*run.subtract);
  const floats multiply = V::splat(*run.multiply);
  const floats add = V::splat(*run.add);
  const floats low = V::splat(run.low);
  const floats high = V::splat(run.high);

  for (index_t next = 0; next < run.count; next += 4 * lanes) {
    const index_t at = smaller(next, run.count - 4 * lanes);  // The last step overlaps the one before.
    floats values[4];
    switch (run.from) {
      case dtype::u8: load_four<V, dtype::u8>(run.src, at, values); break;
      case dtype::i8: load_four<V, dtype::i8>(run.src, at, values); break;
      case dtype::i16: load_four<V, dtype::i16>(run.src, at, values); break;
      case dtype::f16: load_four<V, dtype::f16>(run.src, at, values); break;
      case dtype::bf16: load_four<V, dtype::bf16>(run.src, at, values); break;
      default: load_four<V, dtype::f32>(run.src, at, values);
    }
    TENLAY_UNROLL
    for (int i = 0; i < 4; ++i) {
      values[i] = V::shift_and_scale(values[i], PerElement ? V::load_floats(run.subtract + at + i * lanes) : subtract,
                                     PerElement ? V::load_floats(run.multiply + at + i * lanes) : multiply);
    }

    if (is_narrow_integer(run.to)) {
      typename V::ints rounded[4];
      TENLAY_UNROLL
      for (int i = 0; i < 4; ++i) {
        rounded[i] = V::quantize(values[i], PerElement ? V::load_floats(run.add + at + i * lanes) : add, low, high);
      }
      V::store_integers(run.to, run.dst, at, rounded);
    } else {
      V::store_floats(run.to, run.dst, at, values);
    }
  }
}

template <class V>
void convert(const convert_run& run) noexcept {
  constexpr index_t step = V::bytes;
  if (run.count >= step) return (run.per_element ? convert_whole_steps<V, true> : convert_whole_steps<V, false>)(run);
  if (run.count < 4) return scalar::convert(run);

  // A short run is padded to one step.
  std::byte src[4 * step] = {};
  std::byte dst[4 * step];
  convert_run padded = run;
  padded.src = src;
  padded.dst = dst;
  padded.count = step;
  copy_bytes(src, run.src, run.count * size_of(run.from));
  convert<V>(padded);
  copy_bytes(run.dst, dst, run.count * size_of(run.to));
}
