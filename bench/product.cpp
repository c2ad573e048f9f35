#include "bench/product.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "bench/limits.hpp"
#include "bench/peers.hpp"

namespace bench {

using tenlay::index_t;

product_shape::product_shape(const workload& row) : m(row.number("m")), n(row.number("n")), k(row.number("k")) {
  for (const tenlay::dims& sizes : {tenlay::dims{m, k}, tenlay::dims{k, n}, tenlay::dims{m, n}}) row.count(sizes);
}

product_problem::product_problem(const product_shape& shape)
    : shape_(shape), a_(shape.m, shape.k), b_(shape.k, shape.n), c_(shape.m, shape.n) {}

double product_problem::work() const { return 2.0 * static_cast<double>(shape_.m * shape_.n * shape_.k); }

void product_problem::clear_output() { std::fill(c_.values.begin(), c_.values.end(), NAN); }

bool product_problem::output_is_right() const {
  if (std::any_of(c_.values.begin(), c_.values.end(), [](float value) { return std::isnan(value); })) return false;
  std::mt19937 random(2);
  for (int sample = 0; sample < 1000; ++sample) {
    const index_t row = static_cast<index_t>(random()) % shape_.m;
    const index_t column = static_cast<index_t>(random()) % shape_.n;
    double sum = 0;
    double magnitude = 0;
    for (index_t i = 0; i < shape_.k; ++i) {
      const auto product =
          static_cast<double>(static_cast<float>(a_.at(row, i)) * static_cast<float>(b_.at(i, column)));
      sum += product;
      magnitude += std::abs(product);
    }
    if (std::abs(static_cast<double>(c_.at(row, column)) - sum) > 1e-5 * magnitude) return false;
  }
  return true;
}

std::size_t product_problem::copies_for(const std::string& contender, std::size_t bytes) const {
  if (contender.find("cold") == std::string::npos) return 1;
  if (shape_.m != 1 || bytes < 65536) return 0;  // Tiny layers would be mostly their own bookkeeping.
  std::size_t largest = std::size_t{32} << 20U;
  for (const auto& cache : benchmark::CPUInfo::Get().caches) {
    largest = std::max(largest, static_cast<std::size_t>(cache.size));
  }
  return (largest + (std::size_t{96} << 20U)) / bytes + 1;
}

prepared product_problem::run_packed_bf16(const std::string& contender) {
  return run_layers(contender, bf16_bytes(), a_.at,
                    [&] { return tenlay::linear_bf16::create(tenlay::permute<1, 0>(b_.at)); });
}

prepared product_problem::run_onednn(const std::string& contender) {
  const std::size_t copies = copies_for(contender, bf16_bytes());
  return copies == 0 ? prepared{} : onednn_matmul(a_.at, b_.at, c_.at, copies, contender == "oneDNN fp32");
}

prepared product_problem::read(const std::string& contender, std::size_t bytes) const {
  const std::size_t copies = copies_for(contender, bytes);
  return copies == 0 ? prepared{} : read_bandwidth(bytes, copies);
}

}  // namespace bench
