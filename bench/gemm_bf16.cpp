// bf16 matrix products, beside oneDNN's matmul. The limit is the slower of the multiply-adds and reading B once.
#include <list>
#include <random>

#include "bench/limits.hpp"
#include "bench/product.hpp"

namespace {

using support::must;
using tenlay::bf16;

class gemm_problem : public bench::product_problem {
 public:
  explicit gemm_problem(const bench::product_shape& shape) : product_problem(shape) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> uniform(-1, 1);
    for (bf16& value : a_.values) value = bf16(uniform(random));
    for (bf16& value : b_.values) value = bf16(uniform(random));
  }

  bench::prepared prepare(const std::string& contender) override {
    const auto is = [&](const char* start) { return contender.rfind(start, 0) == 0; };
    if (is("peak")) return bench::bf16_peak(work() / 2);
    if (is("read")) return read(contender, bf16_bytes());
    if (is("oneDNN")) return run_onednn(contender);
    if (is("in place")) return run_in_place(contender);
    return is("gemm") ? run_gemm() : run_packed_bf16(contender);
  }

 private:
  bench::prepared run_gemm() {
    const auto memory = std::make_shared<bench::array<std::byte>>(tenlay::gemm_scratch_bytes(a_.at, b_.at, c_.at));
    return {[this, memory] {
              must(tenlay::gemm(a_.at, b_.at, c_.at, tenlay::scratch{memory->data(), memory->size()}));
            },
            ""};
  }

  /// The weights lie as they do in a model's file, with one row for each output.
  bench::prepared run_in_place(const std::string& contender) {
    return run_layers(contender, bf16_bytes(), a_.at, [&] {
      const auto& weights = lent_.emplace_back(shape_.n, shape_.k).at;
      must(tenlay::copy(tenlay::permute<1, 0>(b_.at), weights));
      return tenlay::linear_bf16::create_in_place(weights);
    });
  }

  std::list<bench::matrix<bf16>> lent_;
};

}  // namespace

int main(int argc, char** argv) {
  using bench::role;
  return bench::run(argc, argv, [] {
    return bench::family{"gemm_bf16",
                         "GFLOP/s",
                         {{"tenlay", role::ours},
                          {"oneDNN", role::peer},
                          {"oneDNN fp32", role::peer},
                          {"peak", role::limit},
                          {"read", role::limit},
                          {"gemm", role::ours, true},
                          {"in place", role::ours, true},
                          {"2 threads", role::ours, true},
                          {"cold", role::ours, true},
                          {"in place cold", role::ours, true},
                          {"oneDNN cold", role::peer, true},
                          {"read cold", role::limit, true}},
                         bench::parse_as<bench::product_shape, gemm_problem>,
                         {{"gemm", "tenlay"},
                          {"in place", "tenlay"},
                          {"2 threads", "tenlay"},
                          {"cold", "tenlay"},
                          {"cold", "oneDNN cold"},
                          {"cold", "read cold"},
                          {"in place cold", "read cold"}}};
  });
}
