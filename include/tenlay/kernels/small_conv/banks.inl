// Both convolutions, a bank at a time. Included in each tier's namespace, after:
//
// - `total`, and `prepared`, which gives a block's windows in the form that `sum_windows` reads;
// - `stage_adjacent` and `stage_apart`, which leave a bank's inputs in the order that `sum_taps` reads;
// - `write_bank`, which scales and stores a bank's sums.

/// Calls sum(the bank's filters, its first channel) for each, and writes what that leaves in `sums`.
template <class Sum>
TENLAY_ALWAYS_INLINE void for_each_bank(const small_filters& filters, const std::int32_t* sums, small_target out,
                                        const Sum& sum) noexcept {
  small_filters bank = filters;
  for (index_t first = 0;;) {
    bank.count = smaller(filters.count - first, bank_channels);
    sum(bank, first);
    write_bank(bank, sums, out);
    if ((first += bank_channels) >= filters.count) return;
    bank.weights += bank_channels * bank.pitch;
    ++bank.factors;
    if (bank.biases != nullptr) bank.biases += bank_channels;
    out.data += bank_channels * out.channel_stride;
  }
}

/// What each window's sums gain while the weights keep their zero point.
TENLAY_NOINLINE inline void find_excesses(const dense_block& block, std::int32_t zero_point) noexcept {
  const window_list windows = block.windows;
  for (index_t p = 0; p < windows.count; ++p)
    block.excesses[p] = static_cast<std::int32_t>(total(windows.first + p * windows.pitch, windows.depth) *
                                                  static_cast<std::uint32_t>(zero_point));
}

inline void dense(const small_filters& filters, const dense_block& block) noexcept {
  if (filters.weight_zero_point != 0) find_excesses(block, filters.weight_zero_point);
  const window_list windows = prepared(block);
  for_each_bank(filters, block.sums, block.out, [&](const small_filters& bank, index_t /*first*/) {
    sum_windows(bank, windows, block.sums);
    if (bank.weight_zero_point != 0) take_excesses(block.excesses, windows.count, block.sums);
  });
}

TENLAY_NOINLINE inline void stage_any(const depthwise_block& block, index_t first, index_t count) noexcept {
  const depthwise_source& source = block.source;
  std::int32_t offsets[bank_channels];
  for (index_t c = 0; c < bank_channels; ++c) {
    const index_t channel = (source.skipped + first + smaller(c, count - 1)) / source.multiplier;
    offsets[c] = static_cast<std::int32_t>(channel * source.channel_stride);
  }
  stage_apart(source, offsets, block.staged_row_bytes);
}

inline void depthwise(const small_filters& filters, const depthwise_block& block) noexcept {
  const depthwise_source& source = block.source;
  const bool adjacent = source.multiplier == 1 && source.channel_stride == 1;
  for_each_bank(filters, block.sums, block.out, [&](const small_filters& bank, index_t first) {
    if (source.pixels.height != 0) {
      adjacent&& bank.count == bank_channels ? stage_adjacent(source, first, block.staged_row_bytes)
                                             : stage_any(block, first, bank.count);
    }
    sum_taps(bank, block);
  });
}
