// Checks of dtypes, sizes and parameters, which need no data.
#pragma once

#include "tenlay/core/detail/sizes.hpp"
#include "tenlay/core/params.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

constexpr status check_known_dtype(dtype type) noexcept {
  return size_of(type) != 0 ? status()
                            : status(errc::invalid_argument, "unknown dtype code").got(static_cast<int>(type));
}

constexpr status check_dtype(dtype actual, dtype expected) noexcept {
  if (actual == expected) return {};
  return status(errc::dtype_mismatch, "wrong dtype")
      .expecting(static_cast<int>(expected))
      .got(static_cast<int>(actual));
}

constexpr status check_count(std::int64_t actual, std::int64_t expected) noexcept {
  if (actual == expected) return {};
  return status(errc::invalid_argument, "wrong count").expecting(expected).got(actual);
}

constexpr status check_rank(int actual, int expected) noexcept {
  if (actual == expected) return {};
  return status(errc::rank_mismatch, "wrong rank").expecting(expected).got(actual);
}

constexpr status check_least_rank(int actual, int least) noexcept {
  if (actual >= least) return {};
  return status(errc::rank_mismatch, "too few axes").expecting(least).got(actual);
}

constexpr status check_size(int axis, std::int64_t actual, std::int64_t expected) noexcept {
  if (actual == expected) return {};
  return status(errc::shape_mismatch, "wrong size").at_axis(axis).expecting(expected).got(actual);
}

TENLAY_ONE_COPY constexpr status check_shape(const dims& actual, const dims& expected) noexcept {
  TENLAY_TRY(check_rank(actual.size(), expected.size()));
  for (int axis = 0; axis < expected.size(); ++axis) TENLAY_TRY(check_size(axis, actual[axis], expected[axis]));
  return {};
}

/// A negative axis counts from the end.
constexpr result<int> resolve_axis(int axis, int rank) noexcept {
  if (axis < -rank || axis >= rank) return status(errc::out_of_range, "the view has no such axis").got(axis);
  return axis < 0 ? axis + rank : axis;
}

/// Sound sizes of this rank.
constexpr status check_sizes(const dims& sizes, int rank) noexcept {
  TENLAY_TRY(check_sizes(sizes));
  return check_rank(sizes.size(), rank);
}

/// NumPy's rule: axes are matched from the end, and a size of 1 stretches.
constexpr result<dims> broadcast_sizes(const dims& a, const dims& b) noexcept {
  TENLAY_TRY(check_sizes(a).about("a"));
  TENLAY_TRY(check_sizes(b).about("b"));
  dims sizes;
  for (int back = larger(a.size(), b.size()); back > 0; --back) {
    const std::int64_t first = back > a.size() ? 1 : a[a.size() - back];
    const std::int64_t second = back > b.size() ? 1 : b[b.size() - back];
    if (first != 1 && second != 1) TENLAY_TRY(check_size(b.size() - back, second, first).about("b"));
    sizes.push_back(first == 1 ? second : first);
  }
  TENLAY_TRY(check_sizes(sizes).about("output"));
  return sizes;
}

constexpr status check_int8(std::int32_t value) noexcept {
  if (value >= -128 && value <= 127) return {};
  return status(errc::invalid_argument, "must be from -128 to 127").got(value);
}

constexpr status check_clamp(int8_range range) noexcept {
  TENLAY_TRY(check_int8(range.low).about("clamp"));
  TENLAY_TRY(check_int8(range.high).about("clamp"));
  if (range.low <= range.high) return {};
  return status(errc::invalid_argument, "the low bound is above the high one").about("clamp").got(range.low);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
