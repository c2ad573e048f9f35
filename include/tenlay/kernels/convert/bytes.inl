// Quantizing and dequantizing between f32 and bytes, on a small core. Included once in each tier's namespace.
//
// V has `lanes`, the types `floats` and `ints`, `load<T>`, `splat`, and `store` for floats and for quantized values.
// It says whether it is `exact_for` a run. Other conversions are left to the scalar kernel, to keep firmware small.

template <class V, class From>
TENLAY_LEAF void convert_row(convert_run row) noexcept {
  constexpr bool quantizes = std::is_same_v<From, float>;
  const index_t whole = row.count / V::lanes * V::lanes;
  const auto convert_at = [&](index_t i, auto subtract, auto multiply, [[maybe_unused]] auto add) {
    const typename V::floats values =
        (V::template load<From>(row.src + i * index_t{sizeof(From)}) - subtract) * multiply;
    if constexpr (quantizes) {
      V::store(row.dst + i, values, add, row.low, row.high);
    } else {
      V::store(row.dst + 4 * i, values);
    }
  };
  const bool by_element = row.constants == varies::by_element;
  if (by_element) {
    for (index_t i = 0; i != whole; i += V::lanes) {
      convert_at(i, V::template load<float>(row.subtract + i), V::template load<float>(row.multiply + i),
                 read<typename V::ints>(row.add + i));
    }
  } else {
    const typename V::floats subtract = V::splat(*row.subtract);
    const typename V::floats multiply = V::splat(*row.multiply);
    const typename V::ints add = V::splat(*row.add);
    for (index_t i = 0; i != whole; i += V::lanes) convert_at(i, subtract, multiply, add);
  }
  if constexpr (V::lanes > 1) {
    if (by_element) row.subtract += whole, row.multiply += whole, row.add += whole;
    row.src += whole * size_of(row.from);
    row.dst += whole * size_of(row.to);
    row.count -= whole;
    scalar::convert_row(row);
  }
}

template <class V>
void convert(const convert_run& run) noexcept {
  const auto is_byte = [](dtype type) { return type == dtype::i8 || type == dtype::u8; };
  const bool quantizes = run.from == dtype::f32 && is_byte(run.to);
  const bool dequantizes = is_byte(run.from) && run.to == dtype::f32;
  if (!(quantizes || dequantizes) || !V::exact_for(run)) return scalar::convert(run);
  const auto each = quantizes               ? convert_row<V, float>
                    : run.from == dtype::i8 ? convert_row<V, std::int8_t>
                                            : convert_row<V, std::uint8_t>;
  for (index_t r = 0; r < run.rows; ++r) each(row_of(run, r));
}
