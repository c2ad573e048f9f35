#pragma once

#include "tenlay/layout/detail/absent.hpp"

namespace tenlay {

/// Which two weights share a byte. The low nibble has the earlier one.
enum class nibble_order : std::uint8_t {
  adjacent,  ///< Neighbours, as in ExecuTorch.
  halves     ///< Those that are half a group apart, as in GGUF.
};

/// Views of 4-bit or 8-bit weights, whose rows are cut into equal groups. An integer w stands for
/// scale * (w - zero_point) + offset. A group is a whole row of any length, or 16 values or more; of nibbles, an even
/// number.
struct quantized_matrix {
  /// i8, or u8 in which each nibble is a weight plus 8. Their sizes are rows,bytes or rows,groups,bytes.
  any_const_view values;
  /// f32, bf16 or f16, of sizes rows,groups or just rows. Each is finite, and of either sign.
  any_const_view scales;
  any_const_view zero_points = detail::absent;  ///< Optional: i8 or i32, with the sizes of the scales.
  any_const_view offsets = detail::absent;      ///< Optional: as the scales.
  nibble_order order = nibble_order::adjacent;
  bool has_odd_length = false;  ///< Whether the last nibble of a row is only padding.
};

}  // namespace tenlay
