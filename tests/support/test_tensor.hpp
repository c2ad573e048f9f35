// Tensors in fenced memory, in any layout. Their addressing shares no code with the library's.
#pragma once

#include <tenlay/layout/any_view.hpp>

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "tests/support/fenced.hpp"
#include "tests/support/random.hpp"

namespace testing {

using floats = std::vector<float>;
using int8s = std::vector<std::int8_t>;
using int32s = std::vector<std::int32_t>;
using shape = std::vector<std::int64_t>;

inline tenlay::dims as_dims(const shape& numbers) { return {numbers.data(), numbers.size()}; }
inline shape as_shape(const tenlay::dims& numbers) { return {numbers.begin(), numbers.end()}; }

struct layout {
  shape sizes;
  shape strides;
};

/// @param order Outermost axis first. Empty for row-major.
layout dense(const shape& sizes, shape order = {});

/// Any order, and sometimes gaps and reversed axes. With `broadcasts`, sometimes a stride of 0.
layout random_layout(random_source& random, const shape& sizes, bool broadcasts = false);

/// Row-major half of the time, since that takes the fast paths.
layout likely_layout(random_source& random, const shape& sizes, bool broadcasts = false);

/// Dense with channels last, dense and row-major, or any.
layout likely_image_layout(random_source& random, const shape& sizes, bool broadcasts = false);

tenlay::dims shuffled_axes(random_source& random, int rank);

int8s random_int8s(random_source& random, std::size_t count);

std::string describe(const layout& where);

class test_tensor {
 public:
  /// Every byte starts as poison.
  test_tensor(tenlay::dtype type, const layout& where, flush side = flush::at_end);

  /// With `values` in logical order.
  template <class T>
  static test_tensor of(const layout& where, const std::vector<T>& values, flush side = flush::at_end) {
    test_tensor tensor(tenlay::dtype_of<T>, where, side);
    for (std::size_t i = 0; i < tensor.offsets_.size(); ++i) std::memcpy(tensor.element(i), &values.at(i), sizeof(T));
    return tensor;
  }

  template <class T>
  static test_tensor vector(const std::vector<T>& values) {
    return of(dense({static_cast<std::int64_t>(values.size())}), values);
  }

  /// In logical order.
  template <class T>
  std::vector<T> values() const {
    std::vector<T> all(offsets_.size() * element_size_ / sizeof(T));
    auto* const out = static_cast<unsigned char*>(static_cast<void*>(all.data()));
    for (std::size_t i = 0; i < offsets_.size(); ++i) std::memcpy(out + i * element_size_, element(i), element_size_);
    return all;
  }

  operator tenlay::any_view() const { return view_; }
  operator tenlay::any_const_view() const { return view_; }
  const tenlay::any_view& view() const { return view_; }

  void fill_with_noise(random_source& random) const;
  bool untouched() const { return memory_.untouched(); }
  /// Whether the bytes between the elements are still poison.
  bool gaps_untouched() const;

 private:
  unsigned char* element(std::size_t position) const { return memory_.data() + offsets_[position]; }

  std::size_t element_size_;
  std::vector<std::size_t> offsets_;  // Of each element in logical order, in bytes.
  fenced_bytes memory_;
  tenlay::any_view view_;
};

/// Those of a dense view, as they lie in memory.
template <class T>
std::vector<T> stored_values(const tenlay::any_const_view& dense) {
  const auto* const first = static_cast<const T*>(dense.data());
  return {first, first + dense.element_count()};
}

/// first, first + 1, ...
template <class T>
std::vector<T> counting(std::size_t count, int first = 0) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(first++);
  return values;
}

inline std::size_t count_of(const shape& sizes) {
  std::size_t count = 1;
  for (const std::int64_t size : sizes) count *= static_cast<std::size_t>(size);
  return count;
}

}  // namespace testing
