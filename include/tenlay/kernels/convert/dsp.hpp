#pragma once

#include "tenlay/kernels/convert/scalar.hpp"

#if TENLAY_WITH_DSP_FLOATS

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace dsp {

#include "tenlay/kernels/convert/bytes.inl"

struct one_float {
  static constexpr index_t lanes = 1;
  using floats = float;
  using ints = std::int32_t;

  static constexpr bool exact_for(const convert_run& /*run*/) noexcept { return true; }

  template <class T>
  static TENLAY_ALWAYS_INLINE float load(const void* from) noexcept {
    return read<T>(from);
  }
  template <class T>
  static constexpr T splat(T value) noexcept {
    return value;
  }
  static TENLAY_ALWAYS_INLINE void store(std::byte* to, float value) noexcept { write(to, value); }

  /// vcvtr rounds to nearest even, saturates, and gives 0 for a NaN.
  static TENLAY_ALWAYS_INLINE void store(std::byte* to, float value, ints add, ints low, ints high) noexcept {
    __asm__("vcvtr.s32.f32 %0, %0" : "+t"(value));
    ints sum = 0;
    __asm__("qadd %0, %1, %2" : "=r"(sum) : "r"(bit_cast<ints>(value)), "r"(add));
    write(to, static_cast<std::uint8_t>(clamped(sum, low, high)));
  }
};

inline constexpr convert_kernel convert_affine{"convert_dsp", isa::dsp, convert_kind::affine, convert<one_float>};

}  // namespace dsp
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif
