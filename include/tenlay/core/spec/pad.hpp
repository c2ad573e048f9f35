// A border round a tensor.
#pragma once

#include <optional>

#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/core/tensor_spec.hpp"

namespace tenlay {

/// What `mirror_pad` puts round 1 2 3, with two on each side.
enum class mirror : std::uint8_t {
  reflect,    ///< 3 2 1 2 3 2 1
  symmetric,  ///< 2 1 1 2 3 3 2
  edge,       ///< 1 1 1 2 3 3 3
};

struct pad_spec {
  tensor_spec input;
  dims before, after;
  std::optional<mirror> mode{};  ///< Empty for a border of one value.
};

}  // namespace tenlay

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

constexpr result<dims> pad_output_sizes(dims sizes, const dims& before, const dims& after) noexcept {
  TENLAY_TRY(check_sizes(sizes).about("input"));
  TENLAY_TRY(before.check().about("before"));
  TENLAY_TRY(after.check().about("after"));
  TENLAY_TRY(check_rank(before.size(), sizes.size()).about("before"));
  TENLAY_TRY(check_rank(after.size(), sizes.size()).about("after"));
  for (int axis = 0; axis < sizes.size(); ++axis) {
    const std::int64_t least = smaller(before[axis], after[axis]);
    if (least < 0)
      return status(errc::invalid_argument, "cannot be negative").about("padding").at_axis(axis).got(least);
    const checked size = checked(sizes[axis]) + before[axis] + after[axis];
    if (size.overflowed()) return status(errc::overflow, "the padded size overflows").about("padding").at_axis(axis);
    sizes[axis] = size.value();
  }
  TENLAY_TRY(check_sizes(sizes).about("output"));
  return sizes;
}

constexpr result<dims> mirror_output_sizes(const dims& sizes, const dims& before, const dims& after,
                                           mirror mode) noexcept {
  if (mode > mirror::edge) return status(errc::invalid_argument, "is unknown").about("mode");
  const result<dims> padded = pad_output_sizes(sizes, before, after);
  for (int axis = 0; padded.ok() && axis < sizes.size(); ++axis) {
    const std::int64_t most = mode == mirror::edge && sizes[axis] > 0
                                  ? INT64_MAX
                                  : larger<std::int64_t>(sizes[axis] - (mode == mirror::reflect ? 1 : 0), 0);
    const std::int64_t widest = larger(before[axis], after[axis]);
    if (widest > most)
      return status(errc::invalid_argument, "is more than the input can mirror")
          .about("padding")
          .at_axis(axis)
          .expecting(most)
          .got(widest);
  }
  return padded;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
