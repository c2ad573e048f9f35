// Compares an output with what a test expects.
#pragma once

#include <algorithm>
#include <cstdio>
#include <string>

#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/io/detail/element_match.hpp"
#include "tenlay/layout/detail/text.hpp"
#include "tenlay/layout/strides.hpp"

namespace tenlay {

/// Floats match if |actual - expected| <= atol + rtol * |actual|, as in ExecuTorch. Integers must be equal.
struct tolerance {
  double rtol = 1e-5;
  double atol = 1e-8;
};

/// What `verify` found.
struct verify_report {
  std::int64_t elements = 0;
  std::int64_t mismatches = 0;

  /// The mismatch with the largest error; of equals, the first. For a complex number, the part at fault.
  dims worst_index;
  double worst_actual = 0;
  double worst_expected = 0;

  /// If not empty, all would match were one side's memory read in this dim order.
  dims matching_order;
  bool expected_is_misread = false;  ///< Which side that is.

  TENLAY_KEYED bool matches() const noexcept { return mismatches == 0; }

  /// One line, with the worst mismatch and any dim order that would explain it.
  TENLAY_KEYED std::string text() const {
    if (mismatches > elements) return "nothing was compared: the call to verify failed";
    if (matches()) return "all " + std::to_string(elements) + " elements match";
    char values[80];
    static_cast<void>(std::snprintf(values, sizeof(values), ": %.9g, expected %.9g", worst_actual, worst_expected));
    std::string line = std::to_string(mismatches) + " of " + std::to_string(elements) +
                       " elements differ; the worst is at " + detail::text_of(worst_index) + values;
    if (matching_order.empty()) return line;
    return line + "; all would match if the " + (expected_is_misread ? "expected" : "actual") +
           " tensor's memory were read in dim order " + detail::text_of(matching_order);
  }
};

namespace detail {

template <>
struct failed_value<verify_report> {
  TENLAY_KEYED static verify_report get() noexcept {
    verify_report nothing_compared;
    nothing_compared.mismatches = INT64_MAX;
    return nothing_compared;
  }
};

inline namespace TENLAY_ISA_KEY {

/// Looks for a dim order under which a mismatch vanishes.
class order_search {
 public:
  order_search(const any_const_view& actual, const any_const_view& expected, const element_matcher& match,
               verify_report& found) noexcept
      : actual_(actual),
        expected_(expected),
        match_(match),
        found_(found),
        effort_left_(8 * smaller(found.elements, INT64_MAX / 16) + 100'000) {}

  /// Contiguous and channels-last come first, and then every order of the axes that are larger than 1.
  void run() noexcept {
    const int rank = actual_.rank();
    if (explains(contiguous_order(rank)) || explains(channels_last_order(rank))) return;
    dims wide = without_size_one_axes(contiguous_order(rank), actual_.sizes());
    while (effort_left_ > 0 && std::next_permutation(wide.begin(), wide.end())) {
      dims order;
      for (int axis = 0, next = 0; axis < rank; ++axis) order.push_back(actual_.size(axis) == 1 ? axis : wide[next++]);
      if (explains(order)) return;
    }
  }

 private:
  /// Only then does another order keep to the same memory.
  static bool is_dense(const any_const_view& tensor) noexcept {
    return admitted_order_count(tensor.sizes(), tensor.strides()) > 0;
  }

  bool explains(const dims& order) noexcept {
    const auto reread = [&](const any_const_view& tensor) {
      return *any_const_view::from_dim_order(tensor.data(), tensor.dtype(), tensor.sizes(), order);
    };
    effort_left_ -= 16;
    const bool by_actual = actual_is_dense_ && all_match(reread(actual_), expected_);
    if (!by_actual && !(expected_is_dense_ && all_match(actual_, reread(expected_)))) return false;
    found_.matching_order = order;
    found_.expected_is_misread = !by_actual;
    return true;
  }

  bool all_match(const any_const_view& actual, const any_const_view& expected) noexcept {
    const auto matches_at = [&](const dims& index) {
      --effort_left_;
      return match_(address_in(actual, index), address_in(expected, index)).matches;
    };
    return matches_at(found_.worst_index) && every_index(actual.sizes(), matches_at);
  }

  const any_const_view& actual_;
  const any_const_view& expected_;
  const element_matcher& match_;
  verify_report& found_;
  std::int64_t effort_left_;
  bool actual_is_dense_ = is_dense(actual_);
  bool expected_is_dense_ = is_dense(expected_);
};

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Compares by logical index, in any two layouts. A NaN matches only a NaN, and an infinity only itself.
///
/// A mismatch of values is no failure: ask the result whether it `matches`.
/// @return `errc::dtype_mismatch`, `rank_mismatch` or `shape_mismatch` if the two cannot be compared.
inline result<verify_report> verify(const any_const_view& actual, const any_const_view& expected,
                                    const tolerance& allowed = {}) noexcept {
  TENLAY_TRY(actual.check().about("actual"));
  TENLAY_TRY(expected.check().about("expected"));
  TENLAY_TRY(detail::check_dtype(actual.dtype(), expected.dtype()).about("actual"));
  TENLAY_TRY(detail::check_shape(actual.sizes(), expected.sizes()).about("actual"));
  for (const double bound : {allowed.rtol, allowed.atol}) {
    if (detail::bit_cast<std::uint64_t>(bound) >= std::uint64_t{0x7FF} << 52U)
      return status(errc::invalid_argument, "must be finite and not negative").about("tolerance");
  }

  verify_report found;
  found.elements = actual.element_count();
  if (found.elements == 0) return found;
  const detail::element_matcher match(actual.dtype(), allowed.rtol, allowed.atol);
  double worst = -1;
  detail::every_index(actual.sizes(), [&](const dims& index) {
    const detail::element_error pair = match(detail::address_in(actual, index), detail::address_in(expected, index));
    found.mismatches += pair.matches ? 0 : 1;
    if (pair.matches || pair.error <= worst) return true;
    worst = pair.error;
    found.worst_index = index;
    found.worst_actual = pair.actual;
    found.worst_expected = pair.expected;
    return true;
  });
  if (!found.matches()) detail::order_search(actual, expected, match, found).run();
  return found;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
