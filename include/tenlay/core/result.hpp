#pragma once

#include <type_traits>

#include "tenlay/core/status.hpp"

namespace tenlay {
namespace detail {

struct blank_t {};
inline constexpr blank_t blank{};

/// What a failed result holds. Specialise it for any type whose default value something would take.
template <class T>
struct failed_value {
  TENLAY_KEYED static constexpr T get() noexcept { return T(); }
};

/// More than any memory or budget, and still so with another size added.
template <>
struct failed_value<std::size_t> {
  TENLAY_KEYED static constexpr std::size_t get() noexcept { return SIZE_MAX / 8 * 7; }
};

/// Whether what a T hands out points into the T itself.
template <class T>
inline constexpr bool lends_its_memory = false;

}  // namespace detail

/// A value, or the status that says why there is none.
///
/// A failed result holds a T that whatever it is passed to refuses, so one that is used unchecked never passes for a
/// value. Usable in constant expressions whenever T is.
template <class T>
class [[nodiscard]] result {
  static_assert(std::is_default_constructible_v<T>, "tenlay: result<T> needs a default-constructible T");

 public:
  TENLAY_KEYED constexpr result(const T& value) noexcept(std::is_nothrow_copy_constructible_v<T>) : value_(value) {}
  TENLAY_KEYED constexpr result(T&& value) noexcept : value_(static_cast<T&&>(value)) {}
  /// A success that holds T(), to be filled in.
  TENLAY_KEYED constexpr explicit result(detail::blank_t /*tag*/) noexcept : value_() {}
  /// @pre !failure.ok()
  TENLAY_KEYED constexpr result(const tenlay::status& failure) noexcept
      : value_(detail::failed_value<T>::get()), status_(failure) {}

  TENLAY_KEYED result(const result&) = default;
  TENLAY_KEYED result(result&&) = default;  // NOLINT(performance-noexcept-move-constructor): as noexcept as T's.
  TENLAY_KEYED result& operator=(const result&) = default;
  TENLAY_KEYED result& operator=(result&&) = default;  // NOLINT(performance-noexcept-move-constructor)
  TENLAY_KEYED ~result() = default;

  TENLAY_KEYED constexpr bool ok() const noexcept { return status_.ok(); }
  /// The same as `ok`, whatever the value.
  TENLAY_KEYED constexpr explicit operator bool() const noexcept { return ok(); }
  TENLAY_KEYED constexpr tenlay::status status() const noexcept { return status_; }

  TENLAY_KEYED constexpr T& operator*() & noexcept { return value_; }
  TENLAY_KEYED constexpr const T& operator*() const& noexcept { return value_; }
  TENLAY_KEYED constexpr T operator*() && noexcept { return static_cast<T&&>(value_); }
  TENLAY_KEYED constexpr T* operator->() & noexcept { return &value_; }
  TENLAY_KEYED constexpr const T* operator->() const& noexcept { return &value_; }
  TENLAY_KEYED constexpr T* operator->() && noexcept {
    static_assert(!detail::lends_its_memory<T>,
                  "tenlay: what this gives would point into a temporary; keep the result in a variable");
    return &value_;
  }

 private:
  T value_;
  tenlay::status status_;
};

}  // namespace tenlay
