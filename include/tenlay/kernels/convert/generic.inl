// Conversions through float. Included once in each tier's namespace and target region.
//
// V has `bytes`, `floats`, `ints`, `load`, `load_floats`, `broadcast32`, `splat`, `load_as<Type>`, `shift_and_scale`
// and `round_and_add`; and for four registers at once, `store_integers<Type>` and `store_floats<Type>`.

/// @pre a row has at least V::bytes elements, which is one step.
template <class V, dtype From, dtype To>
void convert_rows(const convert_run& given) noexcept {
  constexpr index_t lanes = V::bytes / 4;
  const convert_run run = given;  // Stores of bytes could alias the original.
  const index_t last = run.count - V::bytes;
  for (index_t r = 0; r < run.rows; ++r) {
    const convert_run row = row_of(run, r);
    const typename V::floats subtract = V::splat(*row.subtract);
    const typename V::floats multiply = V::splat(*row.multiply);
    const typename V::ints add = V::broadcast32(row.add);

    // The last step overlaps the one before it.
    for (index_t next = 0; next < run.count; next += V::bytes) {
      const index_t at = smaller(next, last);
      typename V::floats values[4];
      typename V::ints adds[4] = {add, add, add, add};
      TENLAY_UNROLL
      for (int i = 0; i < 4; ++i) values[i] = V::template load_as<From>(row.src + (at + i * lanes) * size_of(From));
      if (run.constants == varies::by_element) {
        TENLAY_UNROLL
        for (int i = 0; i < 4; ++i) {
          values[i] = V::shift_and_scale(values[i], V::load_floats(row.subtract + at + i * lanes),
                                         V::load_floats(row.multiply + at + i * lanes));
          adds[i] = V::load(row.add + at + i * lanes);
        }
      } else {
        TENLAY_UNROLL
        for (auto& value : values) value = V::shift_and_scale(value, subtract, multiply);
      }

      if constexpr (is_narrow_integer(To)) {
        TENLAY_UNROLL
        for (int i = 0; i < 4; ++i) adds[i] = V::round_and_add(values[i], adds[i]);
        V::template store_integers<To>(row.dst + at * size_of(To), adds, run.low, run.high);
      } else {
        V::template store_floats<To>(row.dst + at * size_of(To), values);
      }
    }
  }
}

/// A byte is stored alike whether it is signed or not.
template <class V, dtype From>
void convert_from(const convert_run& run) noexcept {
  switch (run.to) {
    case dtype::u8:
    case dtype::i8: return convert_rows<V, From, dtype::u8>(run);
    case dtype::i16: return convert_rows<V, From, dtype::i16>(run);
    case dtype::f16: return convert_rows<V, From, dtype::f16>(run);
    case dtype::bf16: return convert_rows<V, From, dtype::bf16>(run);
    default: return convert_rows<V, From, dtype::f32>(run);
  }
}

template <class V>
void convert_long_rows(const convert_run& run) noexcept {
  switch (run.from) {
    case dtype::u8: return convert_from<V, dtype::u8>(run);
    case dtype::i8: return convert_from<V, dtype::i8>(run);
    case dtype::i16: return convert_from<V, dtype::i16>(run);
    case dtype::f16: return convert_from<V, dtype::f16>(run);
    case dtype::bf16: return convert_from<V, dtype::bf16>(run);
    default: return convert_from<V, dtype::f32>(run);
  }
}

template <class V>
void convert(const convert_run& run) noexcept {
  if (run.count >= V::bytes) return convert_long_rows<V>(run);
  if (run.count < 4) return scalar::convert(run);

  // A short row is padded to one step.
  std::byte src[4 * V::bytes] = {};
  std::byte dst[4 * V::bytes];
  for (index_t r = 0; r < run.rows; ++r) {
    const convert_run row = row_of(run, r);
    convert_run padded = row;
    padded.src = src;
    padded.dst = dst;
    padded.count = V::bytes;
    copy_bytes(src, row.src, run.count * size_of(run.from));
    convert_long_rows<V>(padded);
    copy_bytes(row.dst, dst, run.count * size_of(run.to));
  }
}
