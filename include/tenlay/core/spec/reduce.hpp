// Reductions over some axes.
#pragma once

#include "tenlay/core/detail/scales.hpp"
#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/core/tensor_spec.hpp"

namespace tenlay {

enum class reduction : std::uint8_t { mean, sum, maximum, minimum, arg_max, arg_min };

/// A stored integer q stands for scale * (q - zero_point). Only a mean and a sum use those: a maximum and a minimum
/// keep their input's.
struct reduce_params {
  reduction kind = reduction::mean;
  dims axes{};  ///< A negative one counts from the end, and one that is repeated counts once. A position has just one.
  bool keep_axes = true;  ///< Whether they stay, with a size of 1.
  double input_scale = 1;
  std::int32_t input_zero_point = 0;
  double output_scale = 1;
  std::int32_t output_zero_point = 0;
  rounding rule = rounding::double_rounding;  ///< Here `fp32` stands for `single_rounding`.
};

struct reduce_spec {
  reduction kind;
  tensor_spec input;
  dims axes;  ///< Counted from the start.
  bool keep_axes = true;
};

namespace detail {

/// So many values, less their zero point, still add up within int32.
inline constexpr index_t reduce_count_limit = index_t{1} << 23;

inline namespace TENLAY_ISA_KEY {

constexpr bool gives_position(reduction kind) noexcept { return kind >= reduction::arg_max; }

constexpr status check_reduce(const reduce_params& params) noexcept {
  if (params.kind > reduction::arg_min) return status(errc::invalid_argument, "is unknown").about("kind");
  if (params.rule > rounding::single_rounding_away) return status(errc::invalid_argument, "is unknown").about("rule");
  TENLAY_TRY(params.axes.check().about("axes"));
  if (gives_position(params.kind) && params.axes.size() != 1)
    return status(errc::invalid_argument, "a position is along one").about("axes").got(params.axes.size());
  TENLAY_TRY(check_scale(params.input_scale).about("input_scale"));
  TENLAY_TRY(check_scale(params.output_scale).about("output_scale"));
  TENLAY_TRY(check_int8(params.input_zero_point).about("input_zero_point"));
  return check_int8(params.output_zero_point).about("output_zero_point");
}

/// @pre the axes exist.
constexpr bool is_reduced(const dims& axes, int axis, int rank) noexcept {
  bool listed = false;
  for (const std::int64_t next : axes) listed = listed || next == axis || next + rank == axis;
  return listed;
}

/// Each once, counted from the start and in order.
constexpr dims reduced_axes(const dims& axes, int rank) noexcept {
  dims listed;
  for (int axis = 0; axis < rank; ++axis) {
    if (is_reduced(axes, axis, rank)) listed.push_back(axis);
  }
  return listed;
}

constexpr result<dims> reduce_output_sizes(const reduce_params& params, const dims& input) noexcept {
  TENLAY_TRY(check_sizes(input).about("input"));
  for (const std::int64_t axis : params.axes)
    TENLAY_TRY(resolve_axis(saturated<int>(axis), input.size()).status().about("axes"));
  dims sizes;
  std::int64_t count = 1;
  for (int axis = 0; axis < input.size(); ++axis) {
    const bool reduced = is_reduced(params.axes, axis, input.size());
    if (!reduced || params.keep_axes) sizes.push_back(reduced ? 1 : input[axis]);
    count *= reduced ? input[axis] : 1;
  }
  if (count == 0) return status(errc::shape_mismatch, "has nothing to reduce").about("input");
  if (count <= reduce_count_limit) return sizes;
  return status(errc::unsupported, "too many values for one result")
      .about("input")
      .expecting(reduce_count_limit)
      .got(count);
}

/// Whether it is a mean or a sum of each channel's image, which can be taken some rows at a time.
constexpr bool sums_images(const reduce_params& params, int rank) noexcept {
  const auto has = [&](int axis) { return is_reduced(params.axes, axis, rank); };
  return params.kind <= reduction::sum && rank == 4 && !has(0) && !has(1) && has(2) && has(3);
}

/// Whether it keeps H and W, so that a row of the output comes from one of the input.
constexpr bool keeps_pixels(const reduce_params& params, int rank) noexcept {
  return rank == 4 && !is_reduced(params.axes, 2, rank) && !is_reduced(params.axes, 3, rank);
}

/// From a sum of `count` values to the output. As in TensorFlow Lite Micro, a mean divides the multiplier, toward zero.
constexpr fixed_point_factor reduce_factor(const reduce_params& params, index_t count) noexcept {
  const fixed_point_factor whole =
      nearest_factor(smaller(quotient(params.input_scale, params.output_scale), 0x1p30 - 1), ties::upward);
  if (params.kind != reduction::mean) return whole;
  const std::int32_t shift = smaller(exponent_of(static_cast<double>(count)), whole.shift - lowest_shift);
  return {static_cast<std::int32_t>((std::int64_t{whole.multiplier} << shift) / count), whole.shift - shift};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

}  // namespace tenlay
