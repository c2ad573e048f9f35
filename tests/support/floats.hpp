// Values of f32 and bf16 tensors, handled alike as floats.
#pragma once

#include <tenlay/core/bf16.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/support/test_tensor.hpp"

namespace testing {

inline std::vector<tenlay::bf16> narrowed(const floats& values) { return {values.begin(), values.end()}; }
inline floats widened(const std::vector<tenlay::bf16>& values) { return {values.begin(), values.end()}; }

/// What a tensor of this type keeps of the values.
inline floats stored_as(tenlay::dtype type, const floats& values) {
  return type == tenlay::dtype::f32 ? values : widened(narrowed(values));
}

inline test_tensor float_tensor(tenlay::dtype type, const layout& where, const floats& values,
                                flush side = flush::at_end) {
  return type == tenlay::dtype::f32 ? test_tensor::of(where, values, side)
                                    : test_tensor::of(where, narrowed(values), side);
}

inline floats floats_in(const test_tensor& tensor) {
  return tensor.view().dtype() == tenlay::dtype::f32 ? tensor.values<float>() : widened(tensor.values<tenlay::bf16>());
}

/// Any NaN equals any other.
inline bool same_floats(const floats& a, const floats& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](float x, float y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

/// From -8 to 8.
inline floats whole_numbers(random_source& random, std::size_t count) {
  floats all(count);
  for (float& value : all) value = static_cast<float>(random.between(-8, 8));
  return all;
}

/// From -1 to 1.
inline floats fractions(random_source& random, std::size_t count) {
  floats all(count);
  for (float& value : all) value = static_cast<float>(random.between(-9999, 9999)) / 9999;
  return all;
}

inline tenlay::dtype either_float(random_source& random) {
  return random.pick({tenlay::dtype::f32, tenlay::dtype::bf16});
}

/// Row-major half of the time, since that takes the fast paths.
inline layout likely_layout(random_source& random, const shape& sizes) {
  return random.one_in(2) ? dense(sizes) : random_layout(random, sizes);
}

}  // namespace testing
