// Quantized weights as plain numbers, and the tensors of a `quantized_matrix` that holds them.
#pragma once

#include <tenlay/layout/quantized_matrix.hpp>

#include "tests/support/floats.hpp"

namespace testing {

struct quantized_case {
  int bits;
  std::size_t n, k, group;
  int8s weights{};
  floats scales{};
  int8s zero_points{};  // These two may be empty.
  floats offsets{};

  std::size_t groups() const { return k == 0 ? 1 : k / group; }

  /// The two parts of a real weight: one that varies within its group, and one that does not.
  double scaled(std::size_t i) const { return weights[i] * static_cast<double>(scales[i / group]); }
  double shift(std::size_t i) const {
    return (offsets.empty() ? 0 : static_cast<double>(offsets[i / group])) -
           (zero_points.empty() ? 0 : zero_points[i / group] * static_cast<double>(scales[i / group]));
  }

  std::vector<std::uint8_t> nibbles(tenlay::nibble_order order) const {
    const std::size_t half = (group + 1) / 2;
    const bool is_adjacent = order == tenlay::nibble_order::adjacent;
    std::vector<std::uint8_t> bytes;
    for (std::size_t first = 0; first < weights.size(); first += group) {
      const auto nibble = [&](std::size_t i) { return i < group ? weights[first + i] + 8 : 13; };
      for (std::size_t i = 0; i < half; ++i)
        bytes.push_back(static_cast<std::uint8_t>(nibble(is_adjacent ? 2 * i : i) +
                                                  16 * nibble(is_adjacent ? 2 * i + 1 : half + i)));
    }
    return bytes;
  }
};

/// With scales that are 0 or powers of two, and sometimes zero points or offsets that are whole numbers.
inline quantized_case random_quantized(random_source& random, int bits, std::size_t n, std::size_t k,
                                       std::size_t group) {
  quantized_case made{bits, n, k, group};
  const int half = 1 << (bits - 1);
  for (std::size_t i = 0; i < n * k; ++i)
    made.weights.push_back(static_cast<std::int8_t>(random.between(-half, half - 1)));
  const bool has_zero_points = random.one_in(3);
  for (std::size_t i = 0; i < n * made.groups(); ++i) {
    made.scales.push_back(random.pick({0.5F, 1.0F, 2.0F, -1.0F, 0.0F}));
    if (has_zero_points) made.zero_points.push_back(static_cast<std::int8_t>(random.between(-8, 7)));
  }
  if (random.one_in(4)) made.offsets = whole_numbers(random, made.scales.size());
  return made;
}

/// In dtypes, ranks and layouts that `random` chooses.
class quantized_tensors {
 public:
  quantized_tensors(random_source& random, const quantized_case& given, flush side = flush::at_end) {
    const auto size = [](std::size_t count) { return static_cast<std::int64_t>(count); };
    const std::int64_t groups = size(given.groups());
    const std::int64_t bytes = size(given.bits == 4 ? (given.k + 1) / 2 : given.k);
    const layout values = likely_layout(
        random, random.one_in(3) ? shape{size(given.n), groups, bytes / groups} : shape{size(given.n), bytes});
    const shape factors = groups == 1 && random.one_in(2) ? shape{size(given.n)} : shape{size(given.n), groups};
    const auto keep = [&](test_tensor tensor) { return kept_.emplace_back(std::move(tensor)).view(); };
    const auto exactly = [&](const floats& numbers) {
      const tenlay::dtype type = any_stored_float(random);
      return keep(float_tensor(stored_as(type, numbers) == numbers ? type : tenlay::dtype::f32,
                               likely_layout(random, factors), numbers, side));
    };
    matrix.order = random.pick({tenlay::nibble_order::adjacent, tenlay::nibble_order::halves});
    matrix.has_odd_length = given.bits == 4 && given.k % 2 == 1;
    matrix.values = keep(given.bits == 4 ? test_tensor::of(values, given.nibbles(matrix.order), side)
                                         : test_tensor::of(values, given.weights, side));
    matrix.scales = exactly(given.scales);
    if (!given.offsets.empty()) matrix.offsets = exactly(given.offsets);
    if (given.zero_points.empty()) return;
    const layout points = likely_layout(random, factors);
    matrix.zero_points = keep(
        random.one_in(2) ? test_tensor::of(points, given.zero_points, side)
                         : test_tensor::of(points, int32s(given.zero_points.begin(), given.zero_points.end()), side));
  }

  tenlay::quantized_matrix matrix;

 private:
  std::vector<test_tensor> kept_;
};

}  // namespace testing
