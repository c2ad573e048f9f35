// Instructions for each multiply-add of a table's rows, on each Arm tier that this build has. run.sh builds and runs
// it.
#include <tenlay/ops.hpp>

#include <cstdio>
#include <vector>

#include "bench/conv_shape.hpp"
#include "bench/counts/counter.hpp"
#include "support/isa_limit.hpp"
#include "support/text.hpp"

namespace {

using support::must;
using tenlay::bf16;
using tenlay::index_t;

/// Larger rows take too long to emulate.
constexpr std::int64_t most_work = 160'000'000;

template <class T, class Order = tenlay::contiguous<2>>
struct filled {
  template <class... Sizes>
  explicit filled(T value, Sizes... sizes)
      : values(static_cast<std::size_t>((sizes * ...)), value), at(tenlay::make_view<Order>(values.data(), sizes...)) {}

  std::vector<T> values;
  tenlay::any_view at;
};

template <class Operator>
void count(const Operator& layer, const tenlay::any_const_view& x, const tenlay::any_view& y, std::int64_t work) {
  std::vector<std::byte> memory(layer.scratch_bytes(x, y));
  const auto run = [&] { must(layer.run(x, y, tenlay::scratch{memory.data(), memory.size()})); };
  bench::print_instructions(run, static_cast<long>(work));
}

void count_conv(const bench::workload& row) {
  const bench::conv_shape shape(row);
  const auto image = [](const tenlay::dims& sizes) {
    return filled<std::int8_t, tenlay::nhwc>(1, sizes[0], sizes[1], sizes[2], sizes[3]);
  };
  const auto x = image(shape.input);
  const auto weights = image(shape.weights);
  const auto y = image(shape.output);
  const std::int64_t work = y.at.element_count() * (weights.at.element_count() / shape.weights[0]);
  const auto per_channel = [&](std::int32_t value) {
    return filled<std::int32_t, tenlay::contiguous<1>>(value, shape.weights[0]);
  };
  const auto bias = per_channel(100);
  const auto multipliers = per_channel(1'400'000'000);
  const auto shifts = per_channel(-8);
  const auto scaling = tenlay::requantization::double_rounding(multipliers.at, shifts.at);
  count(must(tenlay::conv2d_s8::create(weights.at, bias.at, scaling, shape.params)), x.at, y.at, work);
}

void count_product(const bench::workload& row, bool nibbles) {
  const index_t m = row.number("m");
  const index_t n = row.number("n");
  const index_t k = row.number("k");
  const std::int64_t work = std::int64_t{m} * n * k;
  if (work > most_work) return void(std::printf("-"));
  const filled<float> y(0, m, n);
  if (!nibbles) {
    const auto layer = must(tenlay::linear_bf16::create(filled<bf16>(bf16(1.0F), n, k).at));
    return count(layer, filled<bf16>(bf16(1.0F), m, k).at, y.at, work);
  }
  const filled<bf16> scales(bf16(1.0F), n, k / row.number("group"));
  const auto layer = must(tenlay::linear_8da4w::create(filled<std::uint8_t>(0x79, n, k / 2).at, scales.at));
  count(layer, filled<float>(1, m, k).at, y.at, work);
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors("count", [&] {
    if (argc != 4) throw std::runtime_error("usage: count conv_s8|gemm_bf16|linear_8da4w TABLE.tsv TIER");
    const std::string family = argv[1];
    support::limit_isa_to(argv[3]);
    if (!tenlay::cpu_has(tenlay::isa_limit())) throw std::runtime_error("this CPU lacks that tier");
    for (const bench::workload& row : bench::parse_workloads(support::read_bytes(argv[2]), argv[2])) {
      family == "conv_s8" ? count_conv(row) : count_product(row, family == "linear_8da4w");
      std::printf("\n");
    }
    return 0;
  });
}
