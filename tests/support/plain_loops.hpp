// Definitions that the int8 and the float operators share, on row-major values.
#pragma once

#include <tenlay/core.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/support/test_tensor.hpp"

namespace testing {

/// The values, each repeated as NumPy would for the whole sizes.
template <class T>
std::vector<T> stretched(const std::vector<T>& values, const shape& own, const shape& whole) {
  std::vector<T> all;
  for (std::int64_t i = 0; all.size() < count_of(whole); ++i) {
    std::int64_t position = 0;
    std::int64_t stride = 1;
    std::int64_t rest = i;
    auto size = whole.rbegin();
    for (auto part = own.rbegin(); part != own.rend(); stride *= *part++, rest /= *size++)
      position += rest % *size % *part * stride;
    all.push_back(values.at(static_cast<std::size_t>(position)));
  }
  return all;
}

/// The values that go into each output of a reduction, in the outputs' order. @param reduced A bit for each axis.
template <class T>
std::vector<std::vector<T>> groups_of(const std::vector<T>& values, const shape& sizes, unsigned reduced) {
  std::vector<std::vector<T>> groups;
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::size_t group = 0;
    for (std::size_t axis = 0, inner = values.size(); axis < sizes.size(); ++axis) {
      const auto size = static_cast<std::size_t>(sizes[axis]);
      inner /= size;
      if ((reduced >> axis & 1U) == 0) group = group * size + i / inner % size;
    }
    groups.resize(std::max(groups.size(), group + 1));
    groups[group].push_back(values[i]);
  }
  return groups;
}

inline double plain_activation(tenlay::activation function, double x, double alpha = 0.25) {
  using tenlay::activation;
  const double ramp = std::min(std::max(x + 3, 0.0), 6.0) / 6;
  switch (function) {
    case activation::logistic: return 1 / (1 + std::exp(-x));
    case activation::tanh: return std::tanh(x);
    case activation::hard_swish: return x * ramp;
    case activation::hard_sigmoid: return ramp;
    case activation::leaky_relu: return x < 0 ? alpha * x : x;
    case activation::elu: return x < 0 ? alpha * std::expm1(x) : x;
    case activation::silu: return x / (1 + std::exp(-x));
    case activation::gelu: return x * std::erfc(-x / std::sqrt(2.0)) / 2;
    case activation::gelu_tanh: return x * (1 + std::tanh(0.7978845608028654 * (x + 0.044715 * x * x * x))) / 2;
    case activation::exp: return std::exp(x);
    case activation::log: return std::log(x);
    case activation::sqrt: return std::sqrt(x);
    case activation::rsqrt: return 1 / std::sqrt(x);
    case activation::abs: return std::abs(x);
    case activation::negate: return -x;
    default: return x * x;
  }
}

}  // namespace testing
