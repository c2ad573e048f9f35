#pragma once

#include "tenlay/kernels/dsp/words.hpp"
#include "tenlay/kernels/scalar/add_s8.hpp"
#include "tenlay/kernels/scalar/word_scaler.hpp"

#if TENLAY_WITH_DSP

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace dsp {

#include "tenlay/kernels/generic/add_quads.inl"

/// @param sum sum(a, b) takes values less their zero points.
template <class Sum>
void add_with(const add_factors& factors, const add_block& block, Sum sum) noexcept {
  const word a_offsets = in_both_halves(-factors.zero_points[0]);
  const word b_offsets = in_both_halves(-factors.zero_points[1]);
  const byte_packer pack(factors.zero_points[2], factors.low, factors.high);
  add_quads(factors, block, [=](const std::int8_t* a, const std::int8_t* b, std::int8_t* out) {
    const word as[] = {even_bytes(read<word>(a), a_offsets), odd_bytes(read<word>(a), a_offsets)};
    const word bs[] = {even_bytes(read<word>(b), b_offsets), odd_bytes(read<word>(b), b_offsets)};
    write(out, pack([&](int i) {
            return i < 2 ? sum(low_half(as[i]), low_half(bs[i])) : sum(high_half(as[i - 2]), high_half(bs[i - 2]));
          }));
  });
}

inline void add(const add_factors& factors, const add_block& block) noexcept {
  const fixed_point_factor* const given = factors.factors;
  if (factors.rule == rounding::fp32) {
    return add_with(factors, block,
                    [first = given[0].multiplier, second = given[1].multiplier, right = -given[2].shift](
                        std::int32_t a, std::int32_t b) {
                      return (a * first + b * second + (std::int32_t{1} << (right - 1))) >> right;
                    });
  }
  const auto scaler = [&](int which) {
    return scalar::word_scaler({0, given[which].multiplier, given[which].shift}, factors.rule);
  };
  const scalar::word_scaler scale[] = {scaler(0), scaler(1), scaler(2)};
  constexpr std::int32_t unit = std::int32_t{1} << add_headroom;
  const auto sum = [&scale](std::int32_t a, std::int32_t b) { return scale[0](a * unit) + scale[1](b * unit); };
  if (given[2].shift <= 0)
    return add_with(factors, block, [&scale, sum](std::int32_t a, std::int32_t b) { return scale[2](sum(a, b)); });
  add_with(factors, block, [&scale, sum](std::int32_t a, std::int32_t b) {
    return scale[2](clamped(sum(a, b), -add_saturating_sum, add_saturating_sum));
  });
}

inline constexpr add_kernel add_s8{"add_s8_dsp", isa::dsp, add_kind::s8, add};

}  // namespace dsp
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif
