// Pools, a register of channels at a time. Included once in each tier's namespace and target region.
//
// The tier first defines `wide_maximum` and `wide_average`. Each starts from the block, has `add` for a tap and
// `store`, and says how many `channels` it takes. The second also says whether a block `suits` it.

/// The last channels overlap the ones before them. @pre there are at least Total::channels.
template <class Total>
void pool_with(const pool_block& given) noexcept {
  const pool_block block = given;  // Stores of bytes could alias the original.
  const Total empty(block);
  for (index_t i = 0; i < block.windows; ++i) {
    for (index_t next = 0; next < block.channels; next += Total::channels) {
      const index_t c = smaller(next, block.channels - Total::channels);
      Total total = empty;
      for (index_t y = 0; y < block.rows; ++y) {
        const std::int8_t* const row = block.input + i * block.window_stride + y * block.row_stride + c;
        for (index_t x = 0; x < block.columns; ++x) total.add(row + x * block.column_stride);
      }
      total.store(block.out + i * block.out_stride + c);
    }
  }
}

/// Two registers share the cost of the loops over the taps.
class double_maximum {
 public:
  static constexpr index_t channels = 2 * wide_maximum::channels;

  TENLAY_ALWAYS_INLINE explicit double_maximum(const pool_block& block) noexcept : lower_(block), upper_(block) {}
  TENLAY_ALWAYS_INLINE void add(const std::int8_t* tap) noexcept {
    lower_.add(tap);
    upper_.add(tap + channels / 2);
  }
  TENLAY_ALWAYS_INLINE void store(std::int8_t* out) const noexcept {
    lower_.store(out);
    upper_.store(out + channels / 2);
  }

 private:
  wide_maximum lower_, upper_;
};

/// Fewer channels than a register may hold: those of one or two `Word`s.
template <class Word, int Words = 1>
class narrow_maximum {
 public:
  static constexpr index_t channels = Words * sizeof(Word);

  TENLAY_ALWAYS_INLINE explicit narrow_maximum(const pool_block& block) noexcept
      : best_(bytes{} + static_cast<std::int8_t>(block.low)), high_(bytes{} + static_cast<std::int8_t>(block.high)) {}
  TENLAY_ALWAYS_INLINE void add(const std::int8_t* tap) noexcept {
    const bytes values = Words == 2 ? read<bytes>(tap) : __builtin_bit_cast(bytes, words{read<Word>(tap)});
    best_ = best_ < values ? values : best_;
  }
  TENLAY_ALWAYS_INLINE void store(std::int8_t* out) const noexcept {
    const bytes values = high_ < best_ ? high_ : best_;
    __builtin_memcpy(out, &values, channels);
  }

 private:
  using bytes = std::int8_t __attribute__((vector_size(16)));
  using words __attribute__((vector_size(16))) = Word;

  bytes best_, high_;
};

inline void pool_average(const pool_block& block) noexcept {
  const bool suits = block.channels >= wide_average::channels && wide_average::suits(block);
  return suits ? pool_with<wide_average>(block) : scalar::pool<pool_kind::average>(block);
}

inline void pool_maximum(const pool_block& block) noexcept {
  if (!small_core && block.channels >= double_maximum::channels) return pool_with<double_maximum>(block);
  if (block.channels >= wide_maximum::channels) return pool_with<wide_maximum>(block);
  if constexpr (!small_core) {
    if (block.channels >= 16) return pool_with<narrow_maximum<std::uint64_t, 2>>(block);
    if (block.channels >= 8) return pool_with<narrow_maximum<std::uint64_t>>(block);
    if (block.channels >= 4) return pool_with<narrow_maximum<std::uint32_t>>(block);
  }
  scalar::pool<pool_kind::maximum>(block);
}
