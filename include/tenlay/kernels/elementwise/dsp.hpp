#pragma once

#include "tenlay/kernels/elementwise/scalar.hpp"
#include "tenlay/simd/dsp/words.hpp"

#if TENLAY_WITH_DSP

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace dsp {

#include "tenlay/kernels/elementwise/rows.inl"

using scalar::clamped_lanes;
using scalar::lane_scaler;
using scalar::map_lanes;

template <class Operation>
TENLAY_LEAF void map_pairs(const map_factors& factors, const map_block& block) noexcept {
  const Operation operation(factors);
  const byte_packer pack(factors.zero_points[2], factors.low, factors.high);
  map_rows<4>(block, [&](const std::int8_t* a, const std::int8_t* b, std::int8_t* out) {
    write(out, pack([&](int i) { return operation(a[i], b[i]); }));
  });
}

#define TENLAY_TIER dsp
#include "tenlay/kernels/elementwise/operators.inl"

}  // namespace dsp
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif
