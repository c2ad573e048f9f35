// Resizing an image.
#pragma once

#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/core/spec/rows.hpp"
#include "tenlay/core/tensor_spec.hpp"

namespace tenlay {

enum class interpolation : std::uint8_t { nearest, bilinear };

/// Where an output pixel lies in the input.
enum class sampling : std::uint8_t {
  origins,  ///< The first pixels line up. TensorFlow's default, and PyTorch's `nearest`.
  centers,  ///< The edges line up. `half_pixel_centers`, and PyTorch's `bilinear` and `nearest-exact`.
  corners,  ///< The first pixels line up, and so do the last. `align_corners`.
};

/// The input is N,C,H,W.
struct resize_spec {
  tensor_spec input;
  size2d output;
  interpolation mode = interpolation::nearest;
  tenlay::sampling sampling = tenlay::sampling::centers;
};

/// How a bilinear resize rounds. For int8, a position is a multiple of 1/1024.
enum class resize_rule : std::uint8_t {
  tflite,   ///< The step between positions is such a multiple too, and ties go away from zero. TensorFlow Lite Micro.
  nearest,  ///< Each position is rounded by itself, and ties go upward. Within 1 of the real result.
  real,     ///< Positions are not rounded. `resize_f32` always follows it, and `resize_s8` cannot.
};

/// Input and output share a scale and a zero point.
struct resize_params {
  size2d output{1, 1};
  interpolation mode = interpolation::nearest;
  tenlay::sampling sampling = tenlay::sampling::origins;
  resize_rule rule = resize_rule::tflite;
  /// Input pixels from one output to the next, or 0 for what the sizes give. PyTorch's is 1 / scale_factor.
  float row_step = 0, column_step = 0;
};

namespace detail {

/// Floats count exactly, in halves, up to here.
inline constexpr index_t resize_side_limit = index_t{1} << 22;
inline constexpr std::int32_t resize_unit = 1024;

/// The input position before an output's, the one after it, and that one's share of `resize_unit`.
struct resize_taps {
  index_t before, after;
  std::int32_t weight;
};

/// The same with a share of 1, for floats.
struct real_taps {
  index_t before, after;
  float weight;
};

inline namespace TENLAY_ISA_KEY {

constexpr status check_resize_side(std::int64_t size) noexcept {
  if (size >= 1 && size <= resize_side_limit) return {};
  return status(errc::invalid_argument, "its height and its width must be from 1 to 2^22").got(size);
}

constexpr status check_resize(const resize_params& params) noexcept {
  if (params.mode > interpolation::bilinear || params.sampling > sampling::corners || params.rule > resize_rule::real)
    return {errc::invalid_argument, "the mode, the sampling or the rule is unknown"};
  for (const float step : {params.row_step, params.column_step}) {
    if (float_bits(step) > bit_cast<std::uint32_t>(0x1p22F))
      return status(errc::invalid_argument, "must be from 0 to 2^22").about("a step");
  }
  TENLAY_TRY(check_resize_side(params.output.height).about("output"));
  return check_resize_side(params.output.width).about("output");
}

constexpr result<dims> resize_output_sizes(const resize_params& params, const dims& input) noexcept {
  TENLAY_TRY(check_sizes(input, 4).about("input"));
  for (const int axis : {2, 3}) TENLAY_TRY(check_resize_side(input[axis]).about("input").at_axis(axis));
  const dims sizes{input[0], input[1], params.output.height, params.output.width};
  TENLAY_TRY(check_sizes(sizes).about("output"));
  return sizes;
}

/// Which inputs each output reads, along one axis.
class resize_axis {
 public:
  constexpr resize_axis(const resize_params& params, index_t inputs, index_t outputs, float given_step) noexcept
      : params_(params), last_(inputs - 1) {
    const index_t ends = params.sampling == sampling::corners && outputs > 1 ? 1 : 0;
    step_ = given_step > 0 ? static_cast<double>(given_step)
                           : quotient(static_cast<double>(inputs - ends), static_cast<double>(outputs - ends));
  }

  constexpr resize_taps operator[](index_t output) const noexcept {
    const bool centers = params_.sampling == sampling::centers;
    const double place = static_cast<double>(output) + (centers ? 0.5 : 0);
    if (params_.mode == interpolation::nearest) {
      const double position =
          static_cast<double>(settled(static_cast<float>(place) * settled(static_cast<float>(step_))));
      const auto nearest = static_cast<index_t>(
          smaller(position + (params_.sampling == sampling::corners ? 0.5 : 0), static_cast<double>(last_)));
      return {nearest, nearest, 0};
    }
    const auto in_units = [](double value) {
      return (static_cast<std::int64_t>(settled(value) * (2 * resize_unit)) + 1) / 2;
    };
    const std::int64_t unshifted = params_.rule == resize_rule::nearest
                                       ? in_units(place * step_)
                                       : output * in_units(step_) + (centers ? in_units(step_) / 2 : 0);
    const auto position =
        clamped<std::int64_t>(unshifted - (centers ? resize_unit / 2 : 0), 0, std::int64_t{last_} * resize_unit);
    const auto weight = static_cast<std::int32_t>(position % resize_unit);
    const auto before = static_cast<index_t>(position / resize_unit);
    return {before, before + (weight > 0 ? 1 : 0), weight};
  }

  /// With a position that is not rounded.
  constexpr real_taps real(index_t output) const noexcept {
    if (params_.mode == interpolation::nearest) return {(*this)[output].before, (*this)[output].before, 0};
    const double half = params_.sampling == sampling::centers ? 0.5 : 0;
    const double position =
        clamped(settled((static_cast<double>(output) + half) * step_) - half, 0.0, static_cast<double>(last_));
    const auto before = static_cast<index_t>(position);
    const auto weight = static_cast<float>(position - static_cast<double>(before));
    return {before, before + (weight > 0 ? 1 : 0), weight};
  }

 private:
  const resize_params& params_;
  index_t last_;
  double step_ = 0;
};

constexpr row_span resized_rows(const resize_params& params, row_span outputs, index_t input_height) noexcept {
  const resize_axis down(params, input_height, params.output.height, params.row_step);
  const auto span = [](const auto& first, const auto& last) {
    return row_span{first.before, last.after + 1 - first.before};
  };
  return params.rule == resize_rule::real ? span(down.real(outputs.first), down.real(outputs.end() - 1))
                                          : span(down[outputs.first], down[outputs.end() - 1]);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail
}  // namespace tenlay
