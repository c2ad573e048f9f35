// A convolution as plain numbers, the oracle that computes it, and a way to put it through the library.
#pragma once

#include <tenlay/core.hpp>
#include <tenlay/cpu/executor.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include "tests/support/test_tensor.hpp"

namespace testing {

/// A fixed-point rule, from its published formula.
std::int64_t plainly_scaled(std::int64_t value, tenlay::fixed_point_factor factor, tenlay::rounding rule);

/// The same under the multiplier and the shift that are nearest to a real factor.
std::int64_t plainly_scaled(std::int64_t value, double factor,
                            tenlay::rounding rule = tenlay::rounding::double_rounding);

/// Values are in logical order. By default the sums are left unscaled.
struct conv_case {
  shape input_sizes, weight_sizes;
  int8s input, weights;
  tenlay::conv2d_params params{};
  std::vector<std::int32_t> bias{};  // Empty for none.
  tenlay::rounding rule = tenlay::rounding::double_rounding;
  std::vector<std::int32_t> multipliers{1 << 30}, shifts{1};
  std::vector<float> scales{1};
  std::optional<bool> weights_in_place{};  // Either, if unset.

  shape output_sizes() const;
  /// By plain loops, from the published formulas.
  int8s expected() const;

  /// Runs in fenced memory of exactly the sizes that the queries give. `random` chooses the layouts.
  int8s computed(random_source& random, const tenlay::executor& threads = {}) const;
};

void check_on_every_kernel(const conv_case& conv, const int8s& expected, const tenlay::executor& threads = {});

/// The answer also keeps the oracle honest.
void check_known(const conv_case& conv, const int8s& answer);

/// Fills the values, and chooses a rule and factors that spread the outputs over their range.
void randomize_values(conv_case& conv, random_source& random);

}  // namespace testing
