// From float weights to those that `linear_8da4w` and `linear_8da8w` take.
#pragma once

#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/dynamic_linear/scales.hpp"

namespace tenlay {

/// How a group of 4-bit weights gets its scale.
enum class int4_method : std::uint8_t {
  largest_magnitude,  ///< That over 7.5.
  least_error  ///< Of either sign, and the best of 32 trials by a squared error in which large weights count for more.
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

inline status check_weight_quantization(int bits, const any_const_view& source, const any_view& weights,
                                        const any_view& scales) noexcept {
  TENLAY_TRY(check_stored_floats(source).about("source"));
  TENLAY_TRY(check_rank(source.rank(), 2).about("source"));
  TENLAY_TRY(checked_weights({weights, scales}, bits).status());
  TENLAY_TRY(check_shape(weights.sizes(), {source.size(0), ceil_div(source.size(1), 8 / bits)}).about("weights"));
  TENLAY_TRY(check_groups(source.size(1), scales.rank() == 1 ? 1 : scales.size(1), bits));
  TENLAY_TRY(check_separate(source, weights).about("weights"));
  TENLAY_TRY(check_separate(source, scales).about("scales"));
  TENLAY_TRY(check_separate(weights, scales).about("scales"));
  for (index_t row = 0; row < source.size(0); ++row) {
    const std::int32_t peak = magnitude_bits(weight_group{matrix_of(source), row, 0, source.size(1)}.peak());
    if (peak >= infinity_bits)
      return status(errc::invalid_argument, "has a NaN or an infinity").about("source").at_channel(row);
    if (scales.dtype() == dtype::f16 && peak > magnitude_bits(bits == 4 ? 0x1p17F : 0x1p22F))
      return status(errc::overflow, "has a weight that is too large for scales in f16").about("source").at_channel(row);
  }
  return {};
}

/// @param scale_of Gives a group's scale, which is then rounded to its dtype, and kept away from 0.
template <class ScaleOf>
status quantize_weights(int bits, const any_const_view& source, const any_view& weights, const any_view& scales,
                        const executor& threads, const ScaleOf& scale_of) noexcept {
  TENLAY_TRY(check_weight_quantization(bits, source, weights, scales));
  const index_t groups = scales.rank() == 1 ? 1 : scales.size(1);
  const index_t size = source.size(1) / groups;
  const float least = scales.dtype() == dtype::f16 ? 0x1p-24F : 0x1p-126F;
  const matrix<void> factors = by_groups(scales);
  const matrix<void> bytes = matrix_of(weights);
  threads.run(source.size(0), [&](int /*worker*/, index_t row) {
    for (index_t index = 0; index < groups; ++index) {
      const weight_group group{matrix_of(source), row, index * size, size};
      const float wanted = scale_of(group);
      void* const place = advanced(factors, row * factors.row_stride + index * factors.column_stride);
      write_float(factors.type, place, magnitude_bits(wanted) < magnitude_bits(least) ? least : wanted);
      const float scale = read_float(factors.type, place);
      const auto integer = [&](index_t k, float low, float high) {
        return k == size ? 0 : round_to_even(clamped(quotient(group[k], scale), low, high));
      };
      for (index_t k = 0; k < size; k += 8 / bits) {
        const std::int32_t stored =
            bits == 8 ? integer(k, -127, 127) : integer(k, -8, 7) + 16 * integer(k + 1, -8, 7) + 0x88;
        *element_at<std::uint8_t>(bytes, row, (group.first + k) * bits / 8) = static_cast<std::uint8_t>(stored);
      }
    }
  });
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Makes the values and the scales of a `quantized_matrix` of nibbles, from f32, bf16 or f16 of sizes out,in. The sizes
/// of `scales` set the group. Weights round to nearest even within -8 to 7.
inline status quantize_weights_int4(const any_const_view& source, const any_view& nibbles, const any_view& scales,
                                    int4_method method = int4_method::largest_magnitude,
                                    const executor& threads = {}) noexcept {
  if (method > int4_method::least_error) return status(errc::invalid_argument, "is unknown").about("method");
  return detail::quantize_weights(4, source, nibbles, scales, threads, [method](const detail::weight_group& group) {
    return method == int4_method::least_error ? detail::scale_of_least_error(group, [](index_t /*k*/) { return 1.0F; })
                                              : detail::scale_at_level(group, 7.5F);
  });
}

/// The same by `int4_method::least_error`, where the error in a column counts in step with its `importance`.
/// @param importance A finite float for each column, of which only the magnitude counts: the mean square of the input
/// that it multiplies, measured or estimated.
inline status quantize_weights_int4(const any_const_view& source, const any_view& nibbles, const any_view& scales,
                                    const any_const_view& importance, const executor& threads = {}) noexcept {
  using namespace detail;
  TENLAY_TRY(check_rank(source.rank(), 2).about("source"));
  TENLAY_TRY(check_stored_floats(importance).about("importance"));
  TENLAY_TRY(check_shape(importance.sizes(), {source.size(1)}).about("importance"));
  for (const any_view* const written : {&nibbles, &scales})
    TENLAY_TRY(check_separate(importance, *written).about("importance"));
  const matrix<const void> columns{importance.data(), 0, importance.stride(0), importance.dtype()};
  if (!is_finite(weight_group{columns, 0, 0, source.size(1)}.peak()))
    return status(errc::invalid_argument, "has a NaN or an infinity").about("importance");
  return quantize_weights(4, source, nibbles, scales, threads, [&](const weight_group& group) {
    const weight_group own{columns, 0, group.first, group.size};
    const float most = scale_at_level(own, 1);
    return scale_of_least_error(
        group, [&](index_t k) { return larger(bit_cast<float>(magnitude_bits(quotient(own[k], most))), 0x1p-16F); });
  });
}

/// The same for int8. A scale is its group's largest magnitude over 127.
inline status quantize_weights_int8(const any_const_view& source, const any_view& weights, const any_view& scales,
                                    const executor& threads = {}) noexcept {
  return detail::quantize_weights(8, source, weights, scales, threads,
                                  [](const detail::weight_group& group) { return detail::scale_at_level(group, 127); });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
