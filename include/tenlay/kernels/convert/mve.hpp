#pragma once

#include "tenlay/kernels/convert/scalar.hpp"
#include "tenlay/simd/target.hpp"

#if TENLAY_WITH_MVE_FLOATS

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

#include "tenlay/kernels/convert/bytes.inl"

struct four_floats {
  static constexpr index_t lanes = 4;
  using floats = float32x4_t;
  using ints = int32x4_t;

  /// Helium treats subnormals as zero. That changes no result while the constants are 0 or of ordinary size.
  static bool exact_for(const convert_run& run) noexcept {
    const auto is_within = [](float value, float least, float most) {
      const std::int32_t size = magnitude_bits(value);
      return size == 0 || (size >= magnitude_bits(least) && size <= magnitude_bits(most));
    };
    const index_t count = run.constants == varies::never ? 1 : run.constants == varies::by_row ? run.rows : run.count;
    for (index_t i = 0; i < count; ++i) {
      if (!is_within(run.subtract[i], 0x1p-20F, 0x1p40F) || !is_within(run.multiply[i], 0x1p-80F, 0x1p80F))
        return false;
    }
    return true;
  }

  template <class T>
  static TENLAY_ALWAYS_INLINE floats load(const void* from) noexcept {
    const auto* const values = static_cast<const T*>(from);
    if constexpr (std::is_same_v<T, float>) return vldrwq_f32(values);
    if constexpr (std::is_same_v<T, std::int8_t>) return vcvtq_f32_s32(vldrbq_s32(values));
    if constexpr (std::is_same_v<T, std::uint8_t>) return vcvtq_f32_u32(vldrbq_u32(values));
  }
  static TENLAY_ALWAYS_INLINE floats splat(float value) noexcept { return vdupq_n_f32(value); }
  static TENLAY_ALWAYS_INLINE ints splat(std::int32_t value) noexcept { return vdupq_n_s32(value); }
  static TENLAY_ALWAYS_INLINE void store(void* to, floats values) noexcept {
    vstrwq_f32(static_cast<float*>(to), values);
  }

  /// The conversion saturates, and gives 0 for a NaN.
  static TENLAY_ALWAYS_INLINE void store(void* to, floats values, ints add, std::int32_t low,
                                         std::int32_t high) noexcept {
    const ints sums = vqaddq_s32(vcvtnq_s32_f32(values), add);
    vstrbq_s32(static_cast<std::int8_t*>(to), vminq_s32(vmaxq_s32(sums, splat(low)), splat(high)));
  }
};

inline constexpr convert_kernel convert_affine{"convert_mve", isa::mve, convert_kind::affine, convert<four_floats>};

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif
