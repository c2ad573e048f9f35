// Requantizes sums that a kernel left in memory. Included once in each tier's namespace and target region, after
// `vector` and `upper_product`.

TENLAY_ALWAYS_INLINE fp32_lanes to_floats(uint32_lanes values) noexcept {
  return __builtin_convertvector(values, fp32_lanes);
}

#include "tenlay/kernels/requantize/wide_scaler.inl"

TENLAY_ALWAYS_INLINE int32_lanes load_signed(const std::int32_t* from) noexcept {
  return as_signed(vector::load(from));
}

/// A `requantize_fn`. Sums and factors are dealt to this many registers, as by `depthwise_slot`.
template <int Registers>
void requantize(const std::int32_t* sums, index_t sums_stride, index_t pixels, const conv_target& given) noexcept {
  constexpr index_t lanes = vector::bytes / 4;
  constexpr index_t run = Registers == 1 ? lanes : 4;  // Of channels that stay together.
  using narrowed = std::int8_t __attribute__((vector_size(lanes)));
  const conv_target target = given;  // Stores of bytes could alias the original.
  for (index_t slot = 0; slot < round_up(target.channels, Registers * lanes); slot += lanes) {
    const wide_scaler scale(load_signed(target.biases + slot), load_signed(target.multipliers + slot),
                            load_signed(target.shifts + slot), target.rule);
    const index_t first = slot - slot / lanes % Registers * (lanes - run);
    for (index_t p = 0; p < pixels; ++p) {
      const int32_lanes values = scale(load_signed(sums + p * sums_stride + slot)) + target.zero_point;
      std::int8_t bytes[lanes];
      write(bytes, __builtin_convertvector(clamped_lanes(values, target.low, target.high), narrowed));
      std::int8_t* const out = static_cast<std::int8_t*>(target.data) + p * target.pixel_stride;
      for (index_t lane = 0, c = first; lane < lanes && c < target.channels; lane += run, c += Registers * run)
        copy_few_bytes<run>(out + c, bytes + lane, smaller(run, target.channels - c));
    }
  }
}
