// Layers with int4 weights, beside oneDNN's matmul on the same numbers. Quantizing the input is timed.
#include <random>

#include "bench/limits.hpp"
#include "bench/product.hpp"

namespace {

using tenlay::bf16;
using tenlay::index_t;

struct grouped_shape : bench::product_shape {
  explicit grouped_shape(const bench::workload& row) : product_shape(row), group(row.number("group")) {
    if (group % 32 != 0 || k % group != 0) {
      throw std::runtime_error(row.where() + ": group must be a multiple of 32 that divides k");
    }
  }

  index_t group;
};

/// The inputs quantize with no loss, and the weights are the same in bf16, int8 and int4. So all contenders agree.
class quantized_problem : public bench::product_problem {
 public:
  explicit quantized_problem(const grouped_shape& shape)
      : product_problem(shape),
        x_(shape.m, shape.k),
        nibbles_(shape.n, shape.k / 2),
        group_scales_(shape.n, shape.k / shape.group),
        bytes_(shape.n, shape.k) {
    std::mt19937 random(1);
    for (float& value : x_.values) value = static_cast<float>(static_cast<std::int8_t>(random())) * step;
    for (index_t row = 0; row < shape.m; ++row) {
      x_.at(row, 0) = -128 * step;
      x_.at(row, 1) = 127 * step;
    }
    support::must(tenlay::convert(x_.at, a_.at));

    for (std::uint8_t& pair : nibbles_.values) pair = static_cast<std::uint8_t>(random());
    for (bf16& scale : group_scales_.values) scale = bf16(static_cast<float>(1 + random() % 15) * step);
    for (index_t column = 0; column < shape.n; ++column) {
      for (index_t i = 0; i < shape.k; ++i) {
        const int pair = nibbles_.at(column, i / 2);
        const float weight = static_cast<float>((i % 2 == 0 ? pair % 16 : pair / 16) - 8) *
                             static_cast<float>(group_scales_.at(column, i / shape.group));
        b_.at(i, column) = bf16(weight);
        bytes_.at(column, i) = static_cast<std::int8_t>(weight / step);
      }
    }
  }

  bench::prepared prepare(const std::string& contender) override {
    const std::size_t bytes = nibbles_.values.size() + group_scales_.values.size() * sizeof(bf16);
    if (contender == "peak") return bench::int4_peak(work() / 2);
    if (contender.rfind("read", 0) == 0) return read(contender, bytes);
    if (contender == "oneDNN") return run_onednn(contender);
    if (contender == "bf16 cold") return run_packed_bf16(contender);
    if (contender == "8da8w") {
      const auto scales =
          support::must(tenlay::any_const_view::from_strides(&step, tenlay::dtype::f32, {shape_.n}, {0}));
      return run_layers(contender, bytes_.values.size(), x_.at,
                        [&] { return tenlay::linear_8da8w::create(bytes_.at, scales); });
    }
    return run_layers(contender, bytes, x_.at,
                      [&] { return tenlay::linear_8da4w::create(nibbles_.at, group_scales_.at); });
  }

 private:
  static constexpr float step = 1.0F / 128;

  bench::matrix<float> x_;
  bench::matrix<std::uint8_t> nibbles_;
  bench::matrix<bf16> group_scales_;
  bench::matrix<std::int8_t> bytes_;
};

}  // namespace

int main(int argc, char** argv) {
  using bench::role;
  return bench::run(argc, argv, [] {
    return bench::family{"linear_8da4w",
                         "GOP/s",
                         {{"tenlay", role::ours},
                          {"oneDNN", role::peer},
                          {"peak", role::limit},
                          {"read", role::limit},
                          {"8da8w", role::ours, true},
                          {"2 threads", role::ours, true},
                          {"cold", role::ours, true},
                          {"bf16 cold", role::ours, true},
                          {"read cold", role::limit, true}},
                         bench::parse_as<grouped_shape, quantized_problem>,
                         {{"8da8w", "tenlay"},
                          {"2 threads", "tenlay"},
                          {"cold", "tenlay"},
                          {"cold", "bf16 cold"},
                          {"cold", "read cold"}}};
  });
}
