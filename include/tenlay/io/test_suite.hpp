// The test cases of a bundle.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "tenlay/io/program.hpp"
#include "tenlay/layout/any_view.hpp"

namespace tenlay {

/// A tensor, which it only views, or a scalar. It converts from either.
struct test_value {
  value_kind kind = value_kind::none;
  any_const_view tensor;
  std::int64_t integer = 0;  ///< Also a boolean's 0 or 1.
  double real = 0;

  TENLAY_KEYED test_value() noexcept = default;

  template <class View, std::enable_if_t<std::is_convertible_v<const View&, any_const_view>, int> = 0>
  TENLAY_KEYED test_value(const View& given) noexcept : kind(value_kind::tensor), tensor(given) {}

  template <class Tensor, std::enable_if_t<detail::lends_its_memory<std::remove_const_t<Tensor>>, char> = 0>
  test_value(Tensor&& keep_the_tensor_in_a_variable) = delete;  // NOLINT(bugprone-forwarding-reference-overload)

  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, long> = 0>
  TENLAY_KEYED test_value(Number given) noexcept {
    if constexpr (std::is_floating_point_v<Number>) {
      kind = value_kind::real;
      real = static_cast<double>(given);
    } else {
      kind = std::is_same_v<Number, bool> ? value_kind::boolean : value_kind::integer;
      integer = detail::saturated<std::int64_t>(given);
    }
  }
};

struct test_case {
  std::vector<test_value> inputs;
  std::vector<test_value> expected_outputs;  ///< One for each output, or none.
};

/// The cases of the method with this name.
struct test_suite {
  std::string method;
  std::vector<test_case> cases;
};

}  // namespace tenlay
