#pragma once

#include <cstdint>

#include "tenlay/core/rounding.hpp"
#include "tenlay/kernels/convert.hpp"
#include "tenlay/kernels/unaligned.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

inline float load_as_float(dtype type, const std::byte* from, index_t i) noexcept {
  switch (type) {
    case dtype::u8: return read<std::uint8_t>(from + i);
    case dtype::i8: return read<std::int8_t>(from + i);
    case dtype::i16: return read<std::int16_t>(from + 2 * i);
    case dtype::f16: return static_cast<float>(f16::from_bits(read<std::uint16_t>(from + 2 * i)));
    case dtype::bf16: return static_cast<float>(bf16::from_bits(read<std::uint16_t>(from + 2 * i)));
    default: return read<float>(from + 4 * i);
  }
}

inline void convert(const convert_run& given) noexcept {
  const convert_run run = given;  // Stores of bytes could alias the original.
  for (index_t i = 0; i < run.count; ++i) {
    const index_t channel = run.per_element ? i : 0;
    const float y = (load_as_float(run.from, run.src, i) - run.subtract[channel]) * run.multiply[channel];
    const auto quantized = [&] {
      const float add = run.add[channel];
      return round_to_even(clamped(is_nan(y) ? 0.0F : y, run.low - add, run.high - add)) +
             static_cast<std::int32_t>(add);
    };
    switch (run.to) {
      case dtype::u8:
      case dtype::i8: write(run.dst + i, static_cast<std::uint8_t>(quantized())); break;
      case dtype::i16: write(run.dst + 2 * i, static_cast<std::int16_t>(quantized())); break;
      case dtype::f16: write(run.dst + 2 * i, f16(y).bits()); break;
      case dtype::bf16: write(run.dst + 2 * i, bf16(y).bits()); break;
      default: write(run.dst + 4 * i, y);
    }
  }
}

inline constexpr convert_kernel convert_affine{"convert_scalar", isa::scalar, convert_kind::affine, convert};

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
