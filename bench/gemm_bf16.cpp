// bf16 matrix products, beside oneDNN's matmul. The limit is the slower of the multiply-adds and reading B once.
#include <tenlay/tenlay.hpp>

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>

#include "bench/harness.hpp"
#include "bench/limits.hpp"
#include "bench/peers.hpp"
#include "examples/support/must.hpp"

namespace {

using support::must;
using tenlay::bf16;
using tenlay::index_t;

struct gemm_shape {
  explicit gemm_shape(const bench::workload& row) : m(row.number("m")), n(row.number("n")), k(row.number("k")) {
    for (const tenlay::dims& sizes : {tenlay::dims{m, k}, tenlay::dims{k, n}, tenlay::dims{m, n}}) row.count(sizes);
  }

  index_t m, n, k;
};

template <class T>
struct matrix {
  matrix(index_t rows, index_t columns)
      : values(static_cast<std::size_t>(rows * columns)), at(values.data(), rows, columns) {}

  bench::array<T> values;
  tenlay::view<T, tenlay::dextents<2>> at;
};

class gemm_problem : public bench::problem {
 public:
  explicit gemm_problem(const gemm_shape& shape)
      : shape_(shape), a_(shape.m, shape.k), b_(shape.k, shape.n), c_(shape.m, shape.n) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> uniform(-1, 1);
    for (bf16& value : a_.values) value = bf16(uniform(random));
    for (bf16& value : b_.values) value = bf16(uniform(random));
  }

  double work() const override { return 2.0 * static_cast<double>(shape_.m * shape_.n * shape_.k); }

  bench::prepared prepare(const std::string& contender) override {
    if (contender == "peak") return bench::bf16_peak(work() / 2);
    if (contender == "read") return bench::read_bandwidth(b_.values.size() * sizeof(bf16));
    if (contender == "oneDNN") return bench::onednn_matmul(a_.at, b_.at, c_.at);
    if (contender == "unpacked") {
      const auto memory = std::make_shared<bench::array<std::byte>>(tenlay::gemm_scratch_bytes(a_.at, b_.at, c_.at));
      return {[this, memory] {
                must(tenlay::gemm(a_.at, b_.at, c_.at, tenlay::scratch{memory->data(), memory->size()}));
              },
              ""};
    }
    const auto linear =
        std::make_shared<tenlay::linear_bf16>(must(tenlay::linear_bf16::create(tenlay::permute<1, 0>(b_.at))));
    const auto memory = std::make_shared<bench::array<std::byte>>(linear->scratch_bytes(a_.at, c_.at));
    return {[this, linear, memory] {
              must(linear->run(a_.at, c_.at, tenlay::scratch{memory->data(), memory->size()}));
            },
            std::string(linear->kernel_name())};
  }

  void clear_output() override { std::fill(c_.values.begin(), c_.values.end(), NAN); }

  /// Every element must have been written. A thousand of them are compared with a sum in double.
  bool output_is_right() const override {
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

 private:
  gemm_shape shape_;
  matrix<bf16> a_, b_;
  matrix<float> c_;
};

}  // namespace

int main(int argc, char** argv) {
  using bench::role;
  return bench::run(argc, argv, [] {
    return bench::family{"gemm_bf16",
                         "GFLOP/s",
                         {{"tenlay", role::ours},
                          {"unpacked", role::ours},
                          {"oneDNN", role::peer},
                          {"peak", role::limit},
                          {"read", role::limit}},
                         bench::parse_as<gemm_shape, gemm_problem>};
  });
}
