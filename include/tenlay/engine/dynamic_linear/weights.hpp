// Checks a `quantized_matrix`, and reads its integers and its factors.
#pragma once

#include "tenlay/engine/gemm/product.hpp"
#include "tenlay/engine/values.hpp"
#include "tenlay/kernels/dynamic_linear/contract.hpp"
#include "tenlay/layout/quantized_matrix.hpp"

namespace tenlay::detail {

/// All that the packing of some weights depends on.
struct weight_format {
  index_t rows, depth, groups;
  int bits;
  dtype scale_type;
  bool has_offsets;  // Or zero points.
};

/// A `quantized_matrix` whose sizes and dtypes are sound.
struct grouped_weights {
  weight_format format;
  const std::uint8_t* values;
  index_t row_stride, group_stride, byte_stride;
  nibble_order order;
  matrix<const void> scales, zero_points, offsets;
};

/// A group's real weights are scale * w + offset.
struct group_factors {
  float scale, offset;
};

inline namespace TENLAY_ISA_KEY {

constexpr status check_groups(std::int64_t depth, std::int64_t groups, int bits) noexcept {
  if (groups == 1 || (groups > 1 && depth % groups == 0 && depth / groups >= 16 && depth / groups * bits % 8 == 0))
    return {};
  return status(errc::invalid_argument,
                "their count must cut a row into equal groups of whole bytes, and of 16 weights or more")
      .about("scales")
      .at_axis(1)
      .got(groups);
}

/// From the sizes of the values and of the scales.
constexpr result<weight_format> format_of(const dims& values, const dims& scales, int bits, dtype scale_type,
                                          bool has_odd_length = false) noexcept {
  TENLAY_TRY(check_sizes(values, values.size() == 3 ? 3 : 2).about("weights"));
  TENLAY_TRY(check_sizes(scales, scales.size() == 1 ? 1 : 2).about("scales"));
  TENLAY_TRY(check_size(0, scales[0], values[0]).about("scales"));
  const std::int64_t groups = scales.size() == 1 ? 1 : scales[1];
  if (values.size() == 3) TENLAY_TRY(check_size(1, groups, values[1]).about("scales"));
  const checked places = checked(values[1]) * (values.size() == 3 ? values[2] : 1) * (8 / bits);
  if ((places + longest_run).overflowed())
    return status(errc::overflow, "the length of a row overflows").about("weights");
  if (has_odd_length && (bits != 4 || groups != 1 || places.value() == 0))
    return status(errc::invalid_argument, "is only for a row of nibbles that is one group").about("has_odd_length");
  const index_t depth = places.value() - (has_odd_length ? 1 : 0);
  TENLAY_TRY(check_groups(depth, groups, bits));
  return weight_format{static_cast<index_t>(values[0]), depth, static_cast<index_t>(groups), bits, scale_type, false};
}

/// With one row for each of the weights'.
template <class Void>
matrix<Void> by_groups(const basic_any_view<Void>& factors) noexcept {
  return factors.rank() == 1 ? transposed(matrix_of(factors)) : matrix_of(factors);
}

inline status check_shifts(const quantized_matrix& given) noexcept {
  if (const any_const_view& points = given.zero_points; !is_absent(points)) {
    TENLAY_TRY(check_tensor(points, points.dtype() == dtype::i32 ? dtype::i32 : dtype::i8, points.rank())
                   .about("zero_points"));
    TENLAY_TRY(check_shape(points.sizes(), given.scales.sizes()).about("zero_points"));
  }
  if (is_absent(given.offsets)) return {};
  TENLAY_TRY(check_stored_floats(given.offsets).about("offsets"));
  return check_shape(given.offsets.sizes(), given.scales.sizes()).about("offsets");
}

/// It reads no element. @param bits 4 or 8, or 0 for either.
inline result<grouped_weights> checked_weights(const quantized_matrix& given, int bits) noexcept {
  const any_const_view& values = given.values;
  if (bits == 0) bits = values.dtype() == dtype::u8 ? 4 : 8;
  TENLAY_TRY(check_tensor(values, bits == 4 ? dtype::u8 : dtype::i8, values.rank()).about("weights"));
  TENLAY_TRY(check_stored_floats(given.scales).about("scales"));
  result<weight_format> format =
      format_of(values.sizes(), given.scales.sizes(), bits, given.scales.dtype(), given.has_odd_length);
  TENLAY_TRY(format.status());
  TENLAY_TRY(check_shifts(given));
  if (given.order > nibble_order::halves) return status(errc::invalid_argument, "is unknown").about("order");
  format->has_offsets = !is_absent(given.zero_points) || !is_absent(given.offsets);
  const index_t byte_stride = stride_from_end(values, 1);
  const index_t group_bytes = format->groups == 1 ? 0 : values.size(1) / format->groups;
  return grouped_weights{*format,
                         static_cast<const std::uint8_t*>(values.data()),
                         stride_from_end(values, values.rank()),
                         values.rank() == 3 ? stride_from_end(values, 2) : group_bytes * byte_stride,
                         byte_stride,
                         given.order,
                         by_groups(given.scales),
                         by_groups(given.zero_points),
                         by_groups(given.offsets)};
}

/// Of any dtype that a `quantized_matrix` may have. An absent one holds zeros.
inline float number_at(const matrix<const void>& m, index_t row, index_t column) noexcept {
  if (m.data == nullptr) return 0;
  if (m.type == dtype::i8) return *element_at<const std::int8_t>(m, row, column);
  return m.type == dtype::i32 ? static_cast<float>(*element_at<const std::int32_t>(m, row, column))
                              : float_at(m, row, column);
}

/// A subnormal scale counts as 0, since some CPUs multiply by those slowly.
inline group_factors factors_at(const grouped_weights& weights, index_t row, index_t group) noexcept {
  const float given = number_at(weights.scales, row, group);
  const float scale = magnitude_bits(given) < magnitude_bits(0x1p-126F) ? 0 : given;
  if (!weights.format.has_offsets) return {scale, 0};
  return {scale, number_at(weights.offsets, row, group) - scale * number_at(weights.zero_points, row, group)};
}

inline status check_factors(const grouped_weights& weights) noexcept {
  for (index_t row = 0; row < weights.format.rows; ++row) {
    for (index_t group = 0; group < weights.format.groups; ++group) {
      const group_factors found = factors_at(weights, row, group);
      if (is_finite(found.scale) && is_finite(found.offset)) continue;
      return status(errc::invalid_argument, "must be finite")
          .about(is_finite(found.scale) ? "offsets" : "scales")
          .at_channel(row);
    }
  }
  return {};
}

constexpr std::int8_t weight_in(unsigned nibble) noexcept { return static_cast<std::int8_t>((nibble & 15U) - 8); }

/// In loops that compilers vectorize.
inline void unpack_whole_run(const std::uint8_t* bytes, nibble_order order, std::int8_t (&run)[longest_run]) noexcept {
  constexpr index_t half = longest_run / 2;
  std::uint8_t pairs[half];
  copy_bytes(pairs, bytes, half);
  if (order == nibble_order::adjacent) {
    for (index_t i = 0; i < half; ++i) run[2 * i] = weight_in(pairs[i]), run[2 * i + 1] = weight_in(pairs[i] >> 4U);
  } else {
    for (index_t i = 0; i < half; ++i) run[i] = weight_in(pairs[i]), run[half + i] = weight_in(pairs[i] >> 4U);
  }
}

/// A group's integers from this place on, with zeros past its end.
inline void unpack_run(const grouped_weights& weights, index_t row, index_t group, index_t first,
                       std::int8_t (&run)[longest_run]) noexcept {
  const std::uint8_t* const bytes = weights.values + row * weights.row_stride + group * weights.group_stride;
  const index_t size = weights.format.depth / weights.format.groups;
  const bool is_adjacent = weights.order == nibble_order::adjacent;
  if (weights.byte_stride == 1 && size - first >= longest_run && (is_adjacent || size == longest_run)) {
    if (weights.format.bits == 8) return copy_bytes(run, bytes + first, longest_run);
    return unpack_whole_run(bytes + first / 2, weights.order, run);
  }
  fill_bytes(run, 0, longest_run);
  const index_t half = ceil_div(size, 2);
  for (index_t k = first; k < smaller(size, first + longest_run); ++k) {
    const bool is_high = is_adjacent ? k % 2 == 1 : k >= half;
    const index_t place = weights.format.bits == 8 ? k : is_adjacent ? k / 2 : k - (is_high ? half : 0);
    const unsigned byte = bytes[place * weights.byte_stride];
    run[k - first] = weights.format.bits == 8 ? static_cast<std::int8_t>(byte) : weight_in(is_high ? byte >> 4U : byte);
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
