// TensorFlow Lite's quantization, in every tier's lanes.

/// Under -ffast-math, compilers approximate a division of these tiers' vectors.
// NOLINTNEXTLINE(misc-redundant-expression): each tier compiles this.
inline constexpr bool divides_in_double = lane_count >= 8 || isa::TENLAY_TIER == isa::portable;

/// Correctly rounded under any flags. The error of a product in double is less than any quotient of floats is from a
/// tie.
TENLAY_ALWAYS_INLINE fp32_lanes quotients(fp32_lanes values, float divisor, double reciprocal) noexcept {
  using fp64_lanes = double __attribute__((vector_size(2 * register_bytes)));
  if constexpr (!divides_in_double) return values / settled_lanes(fp32_lanes{} + divisor);
  return __builtin_convertvector(__builtin_convertvector(values, fp64_lanes) * reciprocal, fp32_lanes);
}

inline void convert_by_dividing(const convert_run& given) noexcept {
  const convert_run run = given;  // Stores of bytes could alias the original.
  const float scale = *run.multiply;
  const double reciprocal = divides_in_double ? quotient(1.0, static_cast<double>(scale)) : 0;
  const std::int32_t zero_point = *run.add;
  const std::int32_t top = run.to == dtype::u8 ? 128 : 0;
  const index_t whole = in_registers(run.count);
  for (index_t r = 0; r < run.rows; ++r) {
    convert_run row = row_of(run, r);
    auto* const out = bytes_as<std::int8_t>(row.dst);
    for (index_t i = 0; i < whole; i += lane_count) {
      const int32_lanes bits = load_words(row.src + 4 * i);
      const int32_lanes is_number = ((bits & INT32_MAX) - infinity_bits - 1) >> 31;
      const fp32_lanes size = bounded_magnitudes(quotients(as_floats(bits), scale, reciprocal));
      const int32_lanes steps = ((__builtin_convertvector(size + size, int32_lanes) + 1) >> 1) & is_number;
      store_narrowed(out + i, (clamped_lanes(with_signs_of(steps, bits) + zero_point, run.low, run.high) - top) ^ -top);
    }
    row.src += 4 * whole, row.dst += whole, row.count -= whole;
    if (row.count > 0) scalar::convert_by_dividing(row);
  }
}

inline constexpr convert_kernel convert_dividing{TENLAY_ROW_NAMED("quantize_dividing"), convert_kind::dividing,
                                                 convert_by_dividing};
