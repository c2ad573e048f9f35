// Checks test cases against a program.
#pragma once

#include "tenlay/core/detail/heap_guard.hpp"
#include "tenlay/io/bind.hpp"
#include "tenlay/io/detail/method_index.hpp"
#include "tenlay/io/test_suite.hpp"
#include "tenlay/layout/detail/text.hpp"

namespace tenlay {

/// A status, and where it arose.
struct [[nodiscard]] bundle_status {
  tenlay::status cause;
  std::string place;  ///< Such as "method 'forward', case 0, input 1". May be empty.

  TENLAY_KEYED bundle_status(const tenlay::status& outcome = {}, std::string where = {}) noexcept
      : cause(outcome), place(static_cast<std::string&&>(where)) {}

  TENLAY_KEYED bool ok() const noexcept { return cause.ok(); }
  TENLAY_KEYED errc code() const noexcept { return cause.code(); }
  /// The place and the cause, on one line.
  TENLAY_KEYED std::string text() const { return (place.empty() ? "" : place + ": ") + detail::text_of(cause); }
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// ExecuTorch fixes a scalar input at export, and refuses any other value.
inline status check_scalar(const slot_info& slot, const test_value& value) noexcept {
  constexpr status differs{errc::invalid_argument, "must be the value that the program was exported with"};
  if (slot.kind != value_kind::real)
    return slot.integer == value.integer ? status() : differs.expecting(slot.integer).got(value.integer);
  const bool same = bit_cast<std::uint64_t>(slot.real) == bit_cast<std::uint64_t>(value.real);
  const double room = 1e-4 + 1e-5 * magnitude(slot.real);
  return same || (room < 1e308 && magnitude(value.real - slot.real) <= room) ? status() : differs;
}

/// A view can have sizes that no dense tensor can, if it broadcasts or is empty.
inline status check_storable(const slot_info& slot, const any_const_view& tensor) noexcept {
  TENLAY_TRY(check_fits(slot, tensor));
  return any_const_view::from_dim_order(tensor.data(), slot.type, tensor.sizes(), slot.order).status();
}

inline status check_value(const slot_info& slot, const test_value& value, bool is_input) noexcept {
  if (slot.kind == value_kind::tensor && value.kind == value_kind::tensor) return check_storable(slot, value.tensor);
  if (slot.kind == value_kind::tensor) return {errc::invalid_argument, "must be a tensor"};
  if (!is_input) return {errc::unsupported, "is no tensor in the program, so this method can have no expected outputs"};
  switch (slot.kind) {
    case value_kind::integer:
      return value.kind == slot.kind ? check_scalar(slot, value) : status(errc::invalid_argument, "must be an int");
    case value_kind::boolean:
      return value.kind == slot.kind ? check_scalar(slot, value) : status(errc::invalid_argument, "must be a bool");
    case value_kind::real:
      return value.kind == slot.kind ? check_scalar(slot, value) : status(errc::invalid_argument, "must be a double");
    default: return {errc::unsupported, "is of a kind in the program that a bundle cannot hold"};
  }
}

/// Its place is what follows the case's.
inline bundle_status check_side(const std::vector<slot_info>& declared, const std::vector<test_value>& values,
                                bool is_input) {
  if (values.size() != declared.size() && (is_input || !values.empty())) {
    const status wrong(errc::invalid_argument,
                       is_input ? "wrong number of inputs" : "needs an expected value for every output, or for none");
    return wrong.expecting(static_cast<std::int64_t>(declared.size())).got(static_cast<std::int64_t>(values.size()));
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    const status fits = check_value(declared[i], values[i], is_input);
    if (!fits.ok()) return {fits, (is_input ? ", input " : ", expected output ") + std::to_string(i)};
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Checks the methods' names, and each case's counts, kinds, dtypes, ranks and sizes. Layouts do not matter.
inline bundle_status check_suites(const program_info& program, const std::vector<test_suite>& suites) noexcept {
  return detail::guarding_heap([&]() -> bundle_status {
    if (program.methods.empty())
      return {{errc::invalid_argument, "has no methods; it may be from a failed call"}, "the program"};
    const detail::method_index methods(program);
    std::string seen(program.methods.size(), 0);  // A count for each method.
    for (const test_suite& suite : suites) {
      const std::string place = "method '" + suite.method + "'";
      const method_info* const method = methods.find(suite.method);
      if (method == nullptr) return {{errc::invalid_argument, "the program has no such method"}, place};
      if (seen[static_cast<std::size_t>(method - program.methods.data())]++ != 0)
        return {{errc::invalid_argument, "has two suites, and ExecuTorch would run only one"}, place};
      for (std::size_t i = 0; i < suite.cases.size(); ++i) {
        bundle_status checked = detail::check_side(method->inputs, suite.cases[i].inputs, true);
        if (checked.ok()) checked = detail::check_side(method->outputs, suite.cases[i].expected_outputs, false);
        if (!checked.ok()) return {checked.cause, place + ", case " + std::to_string(i) + checked.place};
      }
    }
    return {};
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
