// Scales and stores a bank's sums in 32-bit words, a channel at a time.
#pragma once

#include "tenlay/kernels/requantize/word_scaler.hpp"
#include "tenlay/kernels/small_conv/contract.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

/// Double or single rounding of any sum, for a shift below -1: only the upper word of its product is needed.
class long_scaler {
 public:
  TENLAY_ALWAYS_INLINE long_scaler(const channel_factors& factors, rounding rule) noexcept
      : away_(rule == rounding::double_rounding ? 1 << 30 : 0),
        term_(std::int64_t{factors.bias} * factors.multiplier + away_),
        bias_(factors.bias),
        multiplier_(factors.multiplier),
        right_(-factors.shift - 2) {}

  TENLAY_ALWAYS_INLINE std::int32_t operator()(std::int32_t sum) const noexcept {
    const auto products =
        static_cast<std::int32_t>(static_cast<std::uint32_t>(sum) - static_cast<std::uint32_t>(bias_));
    const auto is_negative = static_cast<std::uint32_t>(((products & bias_) | ((products | bias_) & sum)) >> 31);
    const std::int64_t product = term_ - (2 * away_ & is_negative) + std::int64_t{products} * multiplier_;
    const std::int32_t halves = static_cast<std::int32_t>(product >> 32) >> right_;
    return halves - (halves >> 1);
  }

 private:
  std::uint32_t away_;  // The first of two roundings moves the product this far from zero.
  std::int64_t term_;
  std::int32_t bias_, multiplier_, right_;
};

template <class Scaler>
TENLAY_LEAF void write_channel(const small_filters& bank, const std::int32_t* sums, const small_target& given,
                               index_t c) noexcept {
  const small_scaling scaling = bank.scaling;  // Stores of bytes could alias the originals.
  const small_target out = given;
  const Scaler scale(
      {bank.biases == nullptr ? 0 : bank.biases[c], bank.factors->multipliers[c], bank.factors->shifts[c]},
      scaling.rule);
  sums += c;
  index_t row = 0;
  do {
    std::int8_t* const to = out.data + c * out.channel_stride + row * out.strides.height;
    index_t x = 0;
    do {
      to[x * out.strides.width] =
          static_cast<std::int8_t>(clamped(scale(*sums) + scaling.zero_point, scaling.low, scaling.high));
    } while (sums += bank_channels, ++x != out.pixels.width);
  } while (++row != out.pixels.height);
}

TENLAY_NOINLINE inline void write_bank(const small_filters& bank, const std::int32_t* sums,
                                       const small_target& out) noexcept {
  const bool in_words =
      bank.scaling.rule == rounding::double_rounding || bank.scaling.rule == rounding::single_rounding;
  for (index_t c = 0; c < bank.count; ++c) {
    if (in_words && bank.factors->form == bank_form::narrow) {
      write_channel<word_scaler>(bank, sums, out, c);
    } else if (in_words && bank.factors->shifts[c] < -1) {
      write_channel<long_scaler>(bank, sums, out, c);
    } else {
      write_channel<wide_word_scaler>(bank, sums, out, c);
    }
  }
}

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
