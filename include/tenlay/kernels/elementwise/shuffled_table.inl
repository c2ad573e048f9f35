// Looks bytes up with x86's shuffle, which reads 16 entries, and gives 0 for a negative index. Included after
// registers.inl.

/// Each half of the table is eight parts, held as their differences. An index, less 16 for each part that has gone by,
/// stays positive for its own part and those before it, whose differences then add up to its entry.
class table_reader {
 public:
  TENLAY_ALWAYS_INLINE explicit table_reader(const std::uint8_t* table) noexcept {
    for (index_t part = 0; part < 16; ++part) {
      parts_[part] = as_bytes(vector::repeat_lane(table + 16 * part));
      if (part % 8 != 0) parts_[part] ^= as_bytes(vector::repeat_lane(table + 16 * (part - 1)));
    }
  }

  TENLAY_ALWAYS_INLINE byte_lanes operator()(byte_lanes indices) const noexcept {
    byte_lanes within = indices & 127;
    byte_lanes halves[2] = {};
    TENLAY_UNROLL
    for (int part = 0; part < 8; ++part, within -= 16) {
      TENLAY_UNROLL
      for (int half = 0; half < 2; ++half) {
        halves[half] ^= as_bytes(vector::shuffle(__builtin_bit_cast(vector::ints, parts_[8 * half + part]),
                                                 __builtin_bit_cast(vector::ints, within)));
        TENLAY_SETTLE(halves[half]);
      }
      TENLAY_SETTLE(within);
    }
    return indices < 0 ? halves[1] : halves[0];
  }

 private:
  static TENLAY_ALWAYS_INLINE byte_lanes as_bytes(vector::ints values) noexcept {
    return __builtin_bit_cast(byte_lanes, values);
  }

  byte_lanes parts_[16];
};
