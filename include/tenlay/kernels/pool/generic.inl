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

inline void pool_average(const pool_block& block) noexcept {
  const bool suits = block.channels >= wide_average::channels && wide_average::suits(block);
  return suits ? pool_with<wide_average>(block) : scalar::pool<pool_kind::average>(block);
}

inline void pool_maximum(const pool_block& block) noexcept {
  if (!small_core && block.channels >= double_maximum::channels) return pool_with<double_maximum>(block);
  return block.channels >= wide_maximum::channels ? pool_with<wide_maximum>(block)
                                                  : scalar::pool<pool_kind::maximum>(block);
}
