// Scales and stores a bank's sums in 32-bit words, a channel at a time. Included in a tier's namespace, after
// `halved_to_byte`, which halves a value and keeps it within int8.

/// Either fixed-point rule for factors below a quarter, from one long product. It needs no spare bit.
template <bool Wide>
class long_scaler {
 public:
  TENLAY_ALWAYS_INLINE long_scaler(const channel_factors& factors, const small_scaling& scaling) noexcept
      : bias_(factors.bias),
        multiplier_(factors.multiplier),
        right_(-factors.shift - 2),
        term_(2 * scaling.zero_point + 1),
        is_double_(scaling.rule == rounding::double_rounding ? -1 : 0) {}

  /// Twice the output, with 1 more if it is to be rounded up.
  TENLAY_ALWAYS_INLINE std::int32_t operator()(std::int32_t sum) const noexcept {
    const std::int64_t whole = Wide ? unwrapped(sum, bias_) : sum;
    // The first of two roundings moves the product 2^30 away from zero.
    const auto below = static_cast<std::uint32_t>(is_double_ & static_cast<std::int32_t>(whole >> (Wide ? 32 : 31)));
    const std::uint32_t away = static_cast<std::uint32_t>(is_double_ & 1 << 30) ^ below << 31U;
    const std::int64_t product = static_cast<std::int64_t>(std::uint64_t{below} << 32U | away) + whole * multiplier_;
    const std::int32_t halves = static_cast<std::int32_t>(product >> 32) >> right_;
    return (Wide ? clamped<std::int32_t>(halves, -1024, 1024) : halves) + term_;
  }

 private:
  std::int32_t bias_, multiplier_, right_, term_, is_double_;
};

/// One of the other scalers, with results as `long_scaler` gives them.
template <class Scaler>
class doubled {
 public:
  TENLAY_ALWAYS_INLINE doubled(const channel_factors& factors, const small_scaling& scaling) noexcept
      : scale_(factors, scaling.rule), zero_point_(scaling.zero_point) {}

  TENLAY_ALWAYS_INLINE std::int32_t operator()(std::int32_t sum) const noexcept {
    return 2 * (scale_(sum) + zero_point_);
  }

 private:
  Scaler scale_;
  std::int32_t zero_point_;
};

/// The channels from `first` to before `end`.
template <class Scaler, bool Clamps>
TENLAY_LEAF void write_channels(const small_filters& bank, const std::int32_t* sums, const small_target& given,
                                index_t first, index_t end) noexcept {
  const small_scaling scaling = bank.scaling;  // Stores of bytes could alias the originals.
  const small_target out = given;
  for (index_t c = first; c != end; ++c) {
    const std::int32_t bias = bank.biases == nullptr ? 0 : bank.biases[c];
    const Scaler scale({bias, bank.factors->multipliers[c], bank.factors->shifts[c]}, scaling);
    const std::int32_t* from = sums + c;
    index_t row = 0;
    do {
      std::int8_t* const to = out.data + c * out.channel_stride + row * out.strides.height;
      const std::int32_t* const row_end = from + out.pixels.width * bank_channels;
      index_t at = 0;
      do {
        const std::int32_t value = halved_to_byte(scale(*from));
        to[at] = static_cast<std::int8_t>(Clamps ? clamped(value, scaling.low, scaling.high) : value);
        at += out.strides.width;
      } while ((from += bank_channels) != row_end);
    } while (++row != out.pixels.height);
  }
}

inline void write_bank(const small_filters& bank, const std::int32_t* sums, const small_target& out) noexcept {
  const small_scaling& scaling = bank.scaling;
  const bool is_wide = bank.factors->form == bank_form::wide;
  const bool clamps = scaling.low > -128 || scaling.high < 127;
  const bool in_words = scaling.rule == rounding::double_rounding || scaling.rule == rounding::single_rounding;
  const auto shrinking = is_wide  ? write_channels<long_scaler<true>, true>
                         : clamps ? write_channels<long_scaler<false>, true>
                                  : write_channels<long_scaler<false>, false>;
  const auto other = is_wide || !in_words ? write_channels<doubled<scalar::wide_word_scaler>, true>
                                          : write_channels<doubled<scalar::word_scaler>, true>;
  if (bank.factors->form == bank_form::shrinking) return shrinking(bank, sums, out, 0, bank.count);
  for (index_t c = 0; c < bank.count; ++c)
    (in_words && bank.factors->shifts[c] < -1 ? shrinking : other)(bank, sums, out, c, c + 1);
}
