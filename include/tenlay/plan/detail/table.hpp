// Storage and sorting that work in constant expressions.
#pragma once

#include <cstddef>
#include <new>

#include "tenlay/plan/options.hpp"

namespace tenlay::detail {

template <class T, std::size_t Capacity>
class table_storage {
 public:
  TENLAY_KEYED constexpr status reserve(int count) const noexcept {
    return static_cast<std::size_t>(count) <= Capacity ? status()
                                                       : status(errc::short_buffer, "the capacity is too small");
  }
  TENLAY_KEYED constexpr T* data() noexcept { return values_; }
  TENLAY_KEYED constexpr const T* data() const noexcept { return values_; }

 protected:
  int size_ = 0;

 private:
  T values_[Capacity] = {};
};

template <class T>
class table_storage<T, plan::on_heap> {
 public:
  TENLAY_KEYED table_storage() noexcept = default;
  TENLAY_KEYED table_storage(table_storage&& other) noexcept { *this = static_cast<table_storage&&>(other); }
  /// Leaves `other` empty.
  TENLAY_KEYED table_storage& operator=(table_storage&& other) noexcept {
    T* const taken = other.values_;
    const int size = other.size_;
    other.values_ = nullptr;
    other.size_ = 0;
    delete[] values_;
    values_ = taken;
    size_ = size;
    return *this;
  }
  TENLAY_KEYED ~table_storage() { delete[] values_; }

  TENLAY_KEYED status reserve(int count) noexcept {
    delete[] values_;
    values_ = new (std::nothrow) T[count > 0 ? static_cast<std::size_t>(count) : 0]();
    return values_ != nullptr ? status() : status(errc::out_of_memory, "no memory for the plan");
  }
  TENLAY_KEYED T* data() noexcept { return values_; }
  TENLAY_KEYED const T* data() const noexcept { return values_; }

 protected:
  int size_ = 0;

 private:
  T* values_ = nullptr;
};

/// A list that never grows past what was reserved, once, at the start.
template <class T, std::size_t Capacity>
class table : private table_storage<T, Capacity> {
 public:
  using table_storage<T, Capacity>::data;
  using table_storage<T, Capacity>::reserve;

  /// Reserves, and fills with T(). The array's own initializer is not enough: g++ 12 can drop default member values.
  TENLAY_KEYED constexpr status make(int count) noexcept {
    TENLAY_TRY(reserve(count));
    clear();
    for (int i = 0; i < count; ++i) push(T());
    return {};
  }

  /// @return Its index.
  TENLAY_KEYED constexpr int push(const T& value) noexcept {
    data()[size_] = value;
    return size_++;
  }
  TENLAY_KEYED constexpr T pop() noexcept { return data()[--size_]; }
  TENLAY_KEYED constexpr void clear() noexcept { size_ = 0; }

  TENLAY_KEYED constexpr int size() const noexcept { return size_; }
  TENLAY_KEYED constexpr bool empty() const noexcept { return size() == 0; }
  TENLAY_KEYED constexpr T& operator[](int index) noexcept { return data()[index]; }
  TENLAY_KEYED constexpr const T& operator[](int index) const noexcept { return data()[index]; }
  TENLAY_KEYED constexpr T* begin() noexcept { return data(); }
  TENLAY_KEYED constexpr T* end() noexcept { return data() + size(); }
  TENLAY_KEYED constexpr const T* begin() const noexcept { return data(); }
  TENLAY_KEYED constexpr const T* end() const noexcept { return data() + size(); }

 private:
  using table_storage<T, Capacity>::size_;
};

inline namespace TENLAY_ISA_KEY {

/// While compiling, g++ cannot compare every address with null, and using a null one is an error anyway.
constexpr bool is_null(const void* pointer) noexcept {
  return !__builtin_is_constant_evaluated() && pointer == nullptr;
}

/// Heapsort, which is not stable.
template <class T, class Before>
constexpr void sort_values(T* values, int count, Before before) noexcept {
  const auto sink = [&](T value, int at, int end) {
    for (int child = 2 * at + 1; child < end; at = child, child = 2 * at + 1) {
      if (child + 1 < end && before(values[child], values[child + 1])) ++child;
      if (!before(value, values[child])) break;
      values[at] = values[child];
    }
    values[at] = value;
  };
  for (int at = count / 2 - 1; at >= 0; --at) sink(values[at], at, count);
  for (int end = count - 1; end > 0; --end) {
    const T last = values[end];
    values[end] = values[0];
    sink(last, 0, end);
  }
}

/// Fills a table with 0 to count - 1.
template <std::size_t Capacity>
constexpr status number_up_to(table<int, Capacity>& indices, int count) noexcept {
  TENLAY_TRY(indices.make(count));
  for (int i = 0; i < count; ++i) indices[i] = i;
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
