// int8 convolution, beside oneDNN's and the CPU's exact multiply-add peak.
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
using tenlay::dims;
using tenlay::index_t;
using image = tenlay::view<std::int8_t, tenlay::dextents<4>, tenlay::nhwc>;

struct conv_shape {
  explicit conv_shape(const bench::workload& row) {
    params.stride = {row.number("stride_h"), row.number("stride_w")};
    params.dilation = {row.number("dilation_h"), row.number("dilation_w")};
    params.padding = {row.number("pad_top", 0), row.number("pad_left", 0), row.number("pad_bottom", 0),
                      row.number("pad_right", 0)};
    params.groups = row.number("groups");
    params.input_zero_point = -3;
    params.output_zero_point = 5;
    input = {row.number("n"), row.number("cin"), row.number("h"), row.number("w")};
    if (input[1] % params.groups != 0) throw std::runtime_error(row.where() + ": groups must divide cin");
    weights = {row.number("cout"), input[1] / params.groups, row.number("kh"), row.number("kw")};
    must(tenlay::conv2d_s8::scratch_bound(weights, params, input), row.where());

    const tenlay::padding2d& pad = params.padding;
    output = {
        input[0], weights[0],
        (input[2] + pad.top + pad.bottom - (weights[2] - 1) * params.dilation.height - 1) / params.stride.height + 1,
        (input[3] + pad.left + pad.right - (weights[3] - 1) * params.dilation.width - 1) / params.stride.width + 1};
    for (const dims& sizes : {input, weights, output}) row.count(sizes);
  }

  tenlay::conv2d_params params;
  dims input, weights, output;
};

struct tensor {
  explicit tensor(const dims& sizes)
      : values(static_cast<std::size_t>(sizes[0] * sizes[1] * sizes[2] * sizes[3])),
        at(values.data(), sizes[0], sizes[1], sizes[2], sizes[3]) {}

  bench::array<std::int8_t> values;
  image at;
};

/// Inputs are uniform. Each filter is bell-shaped and scaled to reach 127, as a quantizer leaves it.
class conv_problem : public bench::problem {
 public:
  explicit conv_problem(const conv_shape& shape)
      : params_(shape.params),
        input_(shape.input),
        weights_(shape.weights),
        output_(shape.output),
        depth_(shape.weights[1] * shape.weights[2] * shape.weights[3]) {
    std::mt19937 random(1);
    for (std::int8_t& value : input_.values) value = static_cast<std::int8_t>(random());
    std::normal_distribution<float> bell;
    std::vector<float> filter(static_cast<std::size_t>(depth_));
    auto next = weights_.values.begin();
    for (index_t o = 0; o < shape.weights[0]; ++o) {
      float largest = 0;
      for (float& weight : filter) largest = std::max(largest, std::abs(weight = bell(random)));
      for (const float weight : filter) *next++ = static_cast<std::int8_t>(std::lround(weight * 127 / largest));
      bias_.push_back(static_cast<std::int32_t>(random() % 2001) - 1000);
      scales_.push_back(largest / 250 / std::sqrt(static_cast<float>(depth_)));
    }
    for (index_t i = 0; i < output_.at.element_count(); ++i) expected_.push_back(plain_loop(i));
  }

  double work() const override { return 2.0 * static_cast<double>(depth_ * output_.at.element_count()); }

  bench::prepared prepare(const std::string& contender) override {
    if (contender == "peak") return bench::int8_peak(work() / 2);
    if (contender != "tenlay") {
      return bench::onednn_conv({input_.at, weights_.at, bias_.data(), scales_.data(), params_, output_.at},
                                contender == "oneDNN u8");
    }
    using vector = tenlay::contiguous<1>;
    const auto conv = std::make_shared<tenlay::conv2d_s8>(must(tenlay::conv2d_s8::create(
        weights_.at, tenlay::make_view<vector>(bias_.data(), bias_.size()),
        tenlay::requantization::fp32(tenlay::make_view<vector>(scales_.data(), scales_.size())), params_)));
    const auto memory = std::make_shared<bench::array<std::byte>>(conv->scratch_bytes(input_.at, output_.at));
    return {[this, conv, memory] {
              must(conv->run(input_.at, output_.at, tenlay::scratch{memory->data(), memory->size()}));
            },
            std::string(conv->kernel_name())};
  }

  void clear_output() override { std::fill(output_.values.begin(), output_.values.end(), 0); }
  bool output_is_right() const override { return output_.values == expected_; }

 private:
  /// The output at this position in memory.
  std::int8_t plain_loop(index_t position) const {
    const image& y = output_.at;
    const image& w = weights_.at;
    const index_t o = position % y.size(1);
    const index_t column = position / y.size(1) % y.size(3);
    const index_t row = position / y.size(1) / y.size(3) % y.size(2);
    const index_t n = position / y.size(1) / y.size(3) / y.size(2);
    const index_t first_input = o / (y.size(1) / params_.groups) * w.size(1);

    std::int32_t sum = bias_[static_cast<std::size_t>(o)];
    for (index_t ky = 0; ky < w.size(2); ++ky) {
      for (index_t kx = 0; kx < w.size(3); ++kx) {
        const index_t iy = row * params_.stride.height - params_.padding.top + ky * params_.dilation.height;
        const index_t ix = column * params_.stride.width - params_.padding.left + kx * params_.dilation.width;
        if (iy < 0 || ix < 0 || iy >= input_.at.size(2) || ix >= input_.at.size(3)) continue;
        for (index_t i = 0; i < w.size(1); ++i) {
          sum += (input_.at(n, first_input + i, iy, ix) - params_.input_zero_point) * w(o, i, ky, kx);
        }
      }
    }
    const float scaled = std::nearbyint(static_cast<float>(sum) * scales_[static_cast<std::size_t>(o)]);
    return static_cast<std::int8_t>(
        std::clamp(scaled + static_cast<float>(params_.output_zero_point), -128.0F, 127.0F));
  }

  tenlay::conv2d_params params_;
  tensor input_, weights_, output_;
  index_t depth_;
  std::vector<std::int32_t> bias_;
  std::vector<float> scales_;
  bench::array<std::int8_t> expected_;
};

}  // namespace

int main(int argc, char** argv) {
  using bench::role;
  return bench::run(argc, argv, [] {
    return bench::family{
        "conv_s8",
        "GOP/s",
        {{"tenlay", role::ours}, {"oneDNN s8", role::peer}, {"oneDNN u8", role::peer}, {"peak", role::limit}},
        bench::parse_as<conv_shape, conv_problem>};
  });
}
