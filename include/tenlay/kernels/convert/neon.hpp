#pragma once

#include "tenlay/kernels/convert/scalar.hpp"
#include "tenlay/simd/neon/vector.hpp"

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

#include "tenlay/kernels/convert/generic.inl"

struct float_lanes : vector {
  template <dtype Type>
  static TENLAY_ALWAYS_INLINE floats load_as(const std::byte* from) noexcept {
    if constexpr (Type == dtype::u8) return vcvtq_f32_s32(zip_low<2>(zip_low<1>(broadcast32(from), zero()), zero()));
    if constexpr (Type == dtype::i8) return vcvtq_f32_s32(load_widened(from));
    if constexpr (Type == dtype::i16) return vcvtq_f32_s32(vmovl_s16(as<int16x4_t>(load_half(from))));
    if constexpr (Type == dtype::f16) return vcvt_f32_f16(as<float16x4_t>(load_half(from)));
    if constexpr (Type == dtype::bf16) return widen(from);
    return load_floats(from);
  }

  static TENLAY_ALWAYS_INLINE floats shift_and_scale(floats values, floats subtract, floats multiply) noexcept {
    return vmulq_f32(vsubq_f32(values, subtract), multiply);
  }

  /// The conversion saturates, and gives 0 for a NaN.
  static TENLAY_ALWAYS_INLINE ints round_and_add(floats values, ints add) noexcept {
    return vqaddq_s32(vcvtnq_s32_f32(values), add);
  }

  template <dtype Type>
  static TENLAY_ALWAYS_INLINE void store_integers(std::byte* to, const ints (&values)[4], std::int32_t low,
                                                  std::int32_t high) noexcept {
    int16x8_t words[2];
    TENLAY_UNROLL
    for (index_t i = 0; i < 2; ++i) {
      words[i] = vqmovn_high_s32(vqmovn_s32(values[2 * i]), values[2 * i + 1]);
      words[i] = vmaxq_s16(words[i], vdupq_n_s16(static_cast<std::int16_t>(low)));
      words[i] = vminq_s16(words[i], vdupq_n_s16(static_cast<std::int16_t>(high)));
    }
    if constexpr (Type == dtype::i16) {
      store(to, words[0]);
      store(to + bytes, words[1]);
    } else {
      store(to, vuzp1q_s8(as<int8x16_t>(words[0]), as<int8x16_t>(words[1])));
    }
  }

  template <dtype Type>
  static TENLAY_ALWAYS_INLINE void store_floats(std::byte* to, const floats (&values)[4]) noexcept {
    TENLAY_UNROLL
    for (int i = 0; i < 4; ++i) {
      if constexpr (Type == dtype::f32) store(to + i * bytes, values[i]);
      if constexpr (Type == dtype::bf16) store_narrowed(to + i * bytes / 2, values[i]);
      if constexpr (Type == dtype::f16) write(to + i * bytes / 2, vcvt_f16_f32(values[i]));
    }
  }
};

inline constexpr convert_kernel convert_affine{"convert_neon", isa::neon, convert_kind::affine, convert<float_lanes>};

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif
