#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "tenlay/core/detail/arithmetic.hpp"
#include "tenlay/core/result.hpp"

namespace tenlay {

class dims;

namespace detail {

template <>
struct failed_value<dims> {
  TENLAY_KEYED static constexpr dims get() noexcept;
};

}  // namespace detail

/// Up to `max_rank` sizes, strides or axes, held by value.
///
/// Making one cannot fail. It remembers being given too many numbers or a null pointer, and every function that
/// takes it then refuses. An unsigned number above INT64_MAX becomes INT64_MAX.
class dims {
  /// Lets one braced list mix int, size_t and the rest without narrowing errors.
  struct any_integer {
    template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
    TENLAY_KEYED constexpr any_integer(Integer number) noexcept : value(detail::saturated<std::int64_t>(number)) {}
    std::int64_t value;
  };

 public:
  using value_type = std::int64_t;

  TENLAY_KEYED constexpr dims() noexcept = default;

  TENLAY_KEYED constexpr dims(std::initializer_list<any_integer> numbers) noexcept {
    for (const any_integer number : numbers) push_back(number.value);
  }

  template <class Integer, class Count,
            std::enable_if_t<std::is_integral_v<Integer> && std::is_integral_v<Count>, int> = 0>
  TENLAY_KEYED constexpr dims(const Integer* numbers, Count count) noexcept
      : given_(detail::saturated<std::int32_t>(count)), from_null_(numbers == nullptr && count != 0) {
    if (numbers == nullptr) return;
    for (int i = 0; i < size(); ++i) values_[i] = detail::saturated<std::int64_t>(numbers[i]);
  }

  /// What a failed result holds.
  TENLAY_KEYED constexpr explicit dims(detail::failed_value<dims> /*tag*/) noexcept : from_null_(true) {}

  /// How many numbers are held: never more than `max_rank`.
  TENLAY_KEYED constexpr int size() const noexcept {
    return static_cast<int>(detail::clamped<std::int32_t>(given_, 0, max_rank));
  }
  TENLAY_KEYED constexpr bool empty() const noexcept { return size() == 0; }

  /// Whether all the numbers that were given are held.
  TENLAY_KEYED constexpr bool valid() const noexcept { return given_ == size() && !from_null_; }

  /// Why not, if they are not.
  TENLAY_KEYED constexpr status check() const noexcept {
    if (from_null_) return {errc::null_pointer, "the list of numbers is a null pointer, or from a failed call"};
    if (given_ < 0) return status(errc::invalid_argument, "the rank is negative").got(given_);
    if (given_ > max_rank) return status(errc::unsupported, "too many axes").expecting(max_rank).got(given_);
    return {};
  }

  /// @pre 0 <= i < size().
  template <class Integer>
  TENLAY_KEYED constexpr std::int64_t operator[](Integer i) const noexcept {
    return values_[i];
  }
  template <class Integer>
  TENLAY_KEYED constexpr std::int64_t& operator[](Integer i) noexcept {
    return values_[i];
  }

  TENLAY_KEYED constexpr const std::int64_t* data() const noexcept { return values_; }
  TENLAY_KEYED constexpr const std::int64_t* begin() const noexcept { return values_; }
  TENLAY_KEYED constexpr const std::int64_t* end() const noexcept { return values_ + size(); }
  TENLAY_KEYED constexpr std::int64_t* begin() noexcept { return values_; }
  TENLAY_KEYED constexpr std::int64_t* end() noexcept { return values_ + size(); }

  /// Past `max_rank` the number is dropped, and the list is no longer `valid`.
  TENLAY_KEYED constexpr void push_back(std::int64_t number) noexcept {
    if (given_ < 0 || given_ == INT32_MAX) return;
    if (given_ < max_rank) values_[given_] = number;
    ++given_;
  }

  TENLAY_KEYED constexpr bool operator==(const dims& other) const noexcept {
    if (given_ != other.given_ || from_null_ || other.from_null_) return false;
    for (int i = 0, count = size(); i < count; ++i) {
      if (values_[i] != other.values_[i]) return false;
    }
    return true;
  }
  TENLAY_KEYED constexpr bool operator!=(const dims& other) const noexcept { return !(*this == other); }

 private:
  std::int64_t values_[max_rank] = {};
  std::int32_t given_ = 0;
  bool from_null_ = false;
};

}  // namespace tenlay

namespace tenlay::detail {

TENLAY_KEYED constexpr dims failed_value<dims>::get() noexcept { return dims(failed_value()); }

inline namespace TENLAY_ISA_KEY {

/// The product of the sizes of axes `begin` to `end - 1`. @pre no size is negative.
constexpr std::int64_t saturating_count(const dims& sizes, int begin, int end) noexcept {
  const std::int64_t* const size = sizes.data();
  std::int64_t count = 1;
  for (int axis = begin; axis < end; ++axis) {
    std::int64_t product = 0;
    count = __builtin_mul_overflow(count, size[axis], &product) ? INT64_MAX : product;
  }
  return count;
}

constexpr std::int64_t saturating_count(const dims& sizes) noexcept { return saturating_count(sizes, 0, sizes.size()); }

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
