// Quantizes a row. Included once in each tier's namespace and target region, after its own `extremes_of`, `peak_of` and
// `quantize_run`, which are as in scalar_rows.hpp.

template <class T, index_t Depth>
TENLAY_ALWAYS_INLINE row_scaling quantize_runs(const T* values, index_t count, row_runs runs) noexcept {
  const input_rule whole = runs.own_scales ? input_rule{0, 0, 1} : rule_for_row<T>(extremes_of(values, count));
  std::byte* out = runs.first;
  for (index_t k = 0; k < count; k += Depth, out += runs.stride) {
    const input_rule rule = runs.own_scales ? rule_for_run(peak_of<Depth>(values + k)) : whole;
    std::int32_t sum = 0;
    if (rule.multiplier > 0) {
      sum = quantize_run<Depth>(values + k, rule, out);
    } else {
      fill_bytes(out, 0, Depth);
    }
    write(out + Depth, run_ending{-runs.weight_offset * sum, runs.own_scales ? rule.scale : 1});
  }
  return {whole.scale, static_cast<float>(whole.zero_point)};
}

template <class T>
row_scaling quantize_row(const void* row, index_t count, const row_runs& runs) noexcept {
  const auto* const values = static_cast<const T*>(row);
  return runs.depth == longest_run ? quantize_runs<T, longest_run>(values, count, runs)
                                   : quantize_runs<T, longest_run / 2>(values, count, runs);
}

inline constexpr dynamic_rows row_steps{quantize_row<float>, quantize_row<bf16>, casts};
