// From a camera's frame to a model's input, in one pass.
#pragma once

#include <cstdint>

#include "tenlay/engine/convert/entry.hpp"
#include "tenlay/layout/any_algebra.hpp"

namespace tenlay {

/// Interleaved 8-bit pixels.
struct camera_frame {
  const std::uint8_t* data;
  index_t height, width;
  index_t channels;   ///< From 1 to 4.
  index_t row_pitch;  ///< Bytes from one row to the next. Negative for a frame that is stored bottom row first.
};

/// y = (pixel - mean[c]) * scale[c], where c is the channel of the output.
struct normalization {
  TENLAY_KEYED constexpr normalization() noexcept = default;

  /// One mean and one scale serve every channel. Longer lists must cover the frame's channels.
  template <std::size_t Channels>
  TENLAY_KEYED constexpr normalization(const float (&means)[Channels], const float (&scales)[Channels],
                                       bool swaps = false, std::int32_t output_zero_point = 0) noexcept
      : swap_red_blue(swaps), zero_point(output_zero_point), channels(Channels == 1 ? 4 : Channels) {
    static_assert(Channels <= 4, "tenlay: a camera frame has at most 4 channels");
    for (std::size_t c = 0; c < channels; ++c) {
      mean[c] = means[c % Channels];
      scale[c] = scales[c % Channels];
    }
  }

  float mean[4] = {0, 0, 0, 0};
  float scale[4] = {1, 1, 1, 1};
  bool swap_red_blue = false;  ///< Exchanges channels 0 and 2.
  /// For an integer output, which is clamp(round_to_even(y) + zero_point). Divide `scale` by the model's input scale.
  std::int32_t zero_point = 0;
  std::size_t channels = 4;  ///< How many of `mean` and `scale` are set.
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// As C,H,W.
inline result<any_const_view> view_of_frame(const camera_frame& frame) noexcept {
  if (frame.channels < 1 || frame.channels > 4)
    return status(errc::invalid_argument, "must have from 1 to 4 channels").got(frame.channels);
  const auto pixels = any_const_view::from_strides(frame.data, dtype::u8, {frame.channels, frame.height, frame.width},
                                                   {1, frame.row_pitch, frame.channels});
  TENLAY_TRY(pixels.status());
  if (frame.height > 1 && frame.width > 0 && magnitude(frame.row_pitch) < frame.width * frame.channels) {
    return status(errc::invalid_argument, "the row pitch is less than a row")
        .expecting(frame.width * frame.channels)
        .got(frame.row_pitch);
  }
  return pixels;
}

inline status check_normalization(const normalization& how, index_t channels, dtype type) noexcept {
  if (!converts_through_float(type)) {
    return status(errc::dtype_mismatch, "must be f32, bf16, f16, u8, i8 or i16")
        .about("destination")
        .got(static_cast<int>(type));
  }
  if (how.swap_red_blue && channels < 3)
    return status(errc::invalid_argument, "needs 3 or 4 channels").about("swap_red_blue");
  if (how.channels < static_cast<std::size_t>(channels)) {
    return status(errc::shape_mismatch, "needs one mean and scale for all channels, or for each")
        .about("normalization")
        .expecting(channels)
        .got(static_cast<std::int64_t>(how.channels));
  }
  for (index_t c = 0; c < channels; ++c) {
    if (is_finite(how.mean[c]) && is_finite(how.scale[c])) continue;
    return status(errc::invalid_argument, "the mean or the scale is not finite").at_channel(c);
  }
  return is_narrow_integer(type) ? check_zero_point(how.zero_point, type) : status();
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Normalizes a frame, with any change of dtype and layout. Never allocates, and on failure writes nothing.
/// @param destination Of logical sizes C,H,W or 1,C,H,W, in any layout: f32, bf16, f16, u8, i8 or i16.
inline status normalize(const camera_frame& frame, const normalization& how, const any_view& destination,
                        const executor& threads = {}) noexcept {
  const result<any_const_view> pixels = detail::view_of_frame(frame);
  TENLAY_TRY(pixels.status().about("frame"));
  const any_const_view source = destination.rank() == 4 ? *unsqueeze(*pixels, 0) : *pixels;
  TENLAY_TRY(detail::check_convertible(source, destination));
  TENLAY_TRY(detail::check_normalization(how, frame.channels, destination.dtype()));

  const int axis = source.rank() - 3;
  const auto run_channels = [&](const any_const_view& from, const any_view& to, int first) {
    const detail::integer_range range = detail::range_of(to.dtype());
    const detail::element_map map{axis,
                                  {how.mean + first, 1, false, 0},
                                  {how.scale + first, 1, false, 0},
                                  detail::constant(static_cast<float>(how.zero_point)),
                                  false,
                                  range.low,
                                  range.high};
    detail::run_convert(from, to, map, threads);
  };
  if (how.swap_red_blue) {
    run_channels(*flip(*slice(source, axis, 0, 3), axis), *slice(destination, axis, 0, 3), 0);
    if (frame.channels == 4) run_channels(*slice(source, axis, 3, 4), *slice(destination, axis, 3, 4), 3);
  } else {
    run_channels(source, destination, 0);
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/convert/run.hpp"
#endif
