#pragma once

#include <cstdint>

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/core/rounding.hpp"
#include "tenlay/kernels/convert/contract.hpp"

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

inline void convert_row(const convert_run run) noexcept {
  for (index_t i = 0; i < run.count; ++i) {
    const index_t channel = run.constants == varies::by_element ? i : 0;
    const float y = (load_as_float(run.from, run.src, i) - run.subtract[channel]) * run.multiply[channel];
    const auto quantized = [&] {
      const std::int32_t rounded = is_nan(y) ? 0 : round_to_even(clamped(y, -0x1p17F, 0x1p17F));
      return clamped(rounded + run.add[channel], run.low, run.high);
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

inline void convert(const convert_run& run) noexcept {
  for (index_t row = 0; row < run.rows; ++row) convert_row(row_of(run, row));
}

inline constexpr convert_kernel convert_affine{"convert_scalar", isa::scalar, convert_kind::affine, convert};

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
