#pragma once

#include <initializer_list>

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

/// The weights of one layer, or of several that read the same input, such as Q, K and V. Their rows follow one another,
/// so their outputs lie side by side, and the input is quantized once. It only refers to them, for the length of a
/// call.
class stacked_weights {
 public:
  TENLAY_KEYED constexpr stacked_weights(const quantized_matrix& only) noexcept : first_(&only), count_(1) {}
  TENLAY_KEYED constexpr stacked_weights(std::initializer_list<quantized_matrix> parts) noexcept
      : stacked_weights(parts.begin(), parts.size()) {}
  TENLAY_KEYED constexpr stacked_weights(const quantized_matrix* parts, std::size_t count) noexcept
      : first_(parts), count_(count) {}

  TENLAY_KEYED constexpr const quantized_matrix* begin() const noexcept { return first_; }
  TENLAY_KEYED constexpr const quantized_matrix* end() const noexcept { return first_ + count_; }

 private:
  const quantized_matrix* first_;
  std::size_t count_;
};

}  // namespace tenlay
