#pragma once

#include "tenlay/kernels/convert/scalar.hpp"
#include "tenlay/kernels/floats/portable.hpp"

#if TENLAY_WITH_PORTABLE

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {

#include "tenlay/kernels/convert/generic.inl"

/// As `f16` does it, with the sign in the upper half too. Adding a half rounds a subnormal to its step.
TENLAY_ALWAYS_INLINE int32_lanes narrowed_f16(int32_lanes bits) noexcept {
  const int32_lanes rest = bits & INT32_MAX;
  const int32_lanes normal = smaller_lanes((rest - (112 << 23) + 0xFFF + (rest >> 13 & 1)) >> 13, in_each_lane(0x7C00));
  const int32_lanes subnormal = as_signed(as_floats(rest) + 0.5F) - bit_cast<std::int32_t>(0.5F);
  const int32_lanes half = rest > infinity_bits ? 0x7E00 | (rest >> 13 & 0x3FF) : rest < 113 << 23 ? subnormal : normal;
  return half | (bits >> 31 & ~0x7FFF);
}

struct float_lanes : widened_bf16 {
  template <dtype Type>
  static TENLAY_ALWAYS_INLINE floats load_as(const std::byte* from) noexcept {
    if constexpr (Type == dtype::u8) return xsimd::batch_cast<float>(load_widened(from) & 255);
    if constexpr (Type == dtype::i8) return xsimd::batch_cast<float>(load_widened(from));
    if constexpr (Type == dtype::i16) return xsimd::batch_cast<float>(as<std::int32_t>(widen(from)) >> 16);
    if constexpr (Type == dtype::f16) return as_register(widened_f16(as_signed(widen(from))));
    if constexpr (Type == dtype::bf16) return widen(from);
    return load_floats(from);
  }

  static TENLAY_ALWAYS_INLINE ints round_and_add(floats values, ints add) noexcept {
    return rounded_lanes(without_nans(values)) + add;
  }

  template <dtype Type>
  static TENLAY_ALWAYS_INLINE void store_integers(std::byte* to, const ints (&values)[4], std::int32_t low,
                                                  std::int32_t high) noexcept {
    const byte_packer pack(0, low, high);
    const int16_lanes words[2] = {pack.words(values[0], values[1]), pack.words(values[2], values[3])};
    if constexpr (Type == dtype::i16) {
      write(to, words[0]);
      write(to + bytes, words[1]);
    } else {
      store(to, saturated_bytes(((words[0] & 255) ^ 128) - 128, ((words[1] & 255) ^ 128) - 128));
    }
  }

  template <dtype Type>
  static TENLAY_ALWAYS_INLINE void store_floats(std::byte* to, const floats (&values)[4]) noexcept {
    TENLAY_UNROLL
    for (int i = 0; i < 4; ++i) {
      if constexpr (Type == dtype::f32) store(to + i * bytes, values[i]);
      if constexpr (Type == dtype::bf16) store_narrowed(to + i * bytes / 2, values[i]);
      if constexpr (Type == dtype::f16)
        store_as_int16(to + i * bytes / 2, recast<ints>(narrowed_f16(as_signed(values[i]))));
    }
  }
};

inline constexpr convert_kernel convert_affine{"convert_portable", isa::portable, convert_kind::affine,
                                               convert<float_lanes>};

}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif
