// Values of f32 and bf16 tensors, handled alike as floats.
#pragma once

#include <tenlay/core/bf16.hpp>
#include <tenlay/core/f16.hpp>
#include <tenlay/core/params.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

#include "tests/support/test_tensor.hpp"

namespace testing {

inline std::vector<tenlay::bf16> narrowed(const floats& values) { return {values.begin(), values.end()}; }
inline floats widened(const std::vector<tenlay::bf16>& values) { return {values.begin(), values.end()}; }

/// What a tensor of f32, bf16 or f16 keeps of the values.
inline floats stored_as(tenlay::dtype type, floats values) {
  for (float& value : values) {
    if (type == tenlay::dtype::bf16) value = static_cast<float>(tenlay::bf16(value));
    if (type == tenlay::dtype::f16) value = static_cast<float>(tenlay::f16(value));
  }
  return values;
}

inline test_tensor float_tensor(tenlay::dtype type, const layout& where, const floats& values,
                                flush side = flush::at_end) {
  if (type == tenlay::dtype::f16)
    return test_tensor::of(where, std::vector<tenlay::f16>(values.begin(), values.end()), side);
  return type == tenlay::dtype::f32 ? test_tensor::of(where, values, side)
                                    : test_tensor::of(where, narrowed(values), side);
}

inline floats floats_in(const test_tensor& tensor) {
  if (tensor.view().dtype() == tenlay::dtype::f16) {
    const std::vector<tenlay::f16> halves = tensor.values<tenlay::f16>();
    return {halves.begin(), halves.end()};
  }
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

inline tenlay::dtype any_stored_float(random_source& random) {
  return random.pick({tenlay::dtype::f32, tenlay::dtype::bf16, tenlay::dtype::f16});
}

/// A result in double, and how far from it a float may be.
struct bounded {
  double value, bound;
};

/// An infinity or a NaN must be matched. Narrowing to bf16 adds half of its last place.
inline bool is_within(float found, bounded wanted, tenlay::dtype type = tenlay::dtype::f32) {
  if (std::isnan(wanted.value)) return std::isnan(found);
  if (std::isinf(static_cast<float>(wanted.value))) return found == static_cast<float>(wanted.value);
  const double narrowing = type == tenlay::dtype::bf16 ? 0x1p-8 * (std::abs(wanted.value) + wanted.bound) : 0;
  return std::abs(static_cast<double>(found) - wanted.value) <= wanted.bound + narrowing;
}

inline constexpr const char* no_miss = "";

/// Empty, or the first value that is out of bounds.
inline std::string first_miss(const test_tensor& tensor, const std::vector<bounded>& wanted) {
  const floats found = floats_in(tensor);
  if (found.size() != wanted.size() || !tensor.gaps_untouched()) return "the wrong size, or a write between elements";
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (is_within(found[i], wanted[i], tensor.view().dtype())) continue;
    char text[100];
    std::snprintf(text, sizeof(text), "value %d is %.9g, not %.9g within %.3g", static_cast<int>(i),
                  static_cast<double>(found[i]), wanted[i].value, wanted[i].bound);
    return text;
  }
  return no_miss;
}

/// A NaN stays.
inline double clamped_to(double value, tenlay::float_range range) {
  return std::min(std::max(value, static_cast<double>(range.low)), static_cast<double>(range.high));
}

inline tenlay::float_range usual_clamp(random_source& random) {
  return random.pick<tenlay::float_range>({tenlay::no_clamp, {0, tenlay::no_clamp.high}, {-0.5F, 0.75F}});
}

/// Puts a NaN or an infinity in a few places.
inline void add_specials(random_source& random, floats& values) {
  for (int i = random.between(1, 3); i > 0 && !values.empty(); --i)
    values[random.below(values.size())] = random.pick({NAN, INFINITY, -INFINITY});
}

}  // namespace testing
