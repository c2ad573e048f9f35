#pragma once

#include <type_traits>

#include "tenlay/core/status.hpp"

namespace tenlay {
namespace detail {

struct blank_t {};
inline constexpr blank_t blank{};

}  // namespace detail

/// A value, or the status that says why there is none.
///
/// A failed result holds a default-constructed T, so using one unchecked is never undefined: the empty view or
/// operator is refused by whatever it is passed to. Usable in constant expressions whenever T is.
template <class T>
class [[nodiscard]] result {
  static_assert(std::is_default_constructible_v<T>, "tenlay: result<T> needs a default-constructible T");

 public:
  TENLAY_KEYED constexpr result(const T& value) noexcept(std::is_nothrow_copy_constructible_v<T>) : value_(value) {}
  TENLAY_KEYED constexpr result(T&& value) noexcept : value_(static_cast<T&&>(value)) {}
  /// A success that holds T(), to be filled in.
  TENLAY_KEYED constexpr explicit result(detail::blank_t /*tag*/) noexcept : value_() {}
  /// @pre !failure.ok()
  TENLAY_KEYED constexpr result(const tenlay::status& failure) noexcept : value_(), status_(failure) {}

  TENLAY_KEYED result(const result&) = default;
  TENLAY_KEYED result(result&&) = default;  // NOLINT(performance-noexcept-move-constructor): as noexcept as T's.
  TENLAY_KEYED result& operator=(const result&) = default;
  TENLAY_KEYED result& operator=(result&&) = default;  // NOLINT(performance-noexcept-move-constructor)
  TENLAY_KEYED ~result() = default;

  TENLAY_KEYED constexpr bool ok() const noexcept { return status_.ok(); }
  TENLAY_KEYED constexpr tenlay::status status() const noexcept { return status_; }

  TENLAY_KEYED constexpr T& operator*() & noexcept { return value_; }
  TENLAY_KEYED constexpr const T& operator*() const& noexcept { return value_; }
  TENLAY_KEYED constexpr T operator*() && noexcept { return static_cast<T&&>(value_); }
  TENLAY_KEYED constexpr T* operator->() noexcept { return &value_; }
  TENLAY_KEYED constexpr const T* operator->() const noexcept { return &value_; }

 private:
  T value_;
  tenlay::status status_;
};

}  // namespace tenlay
