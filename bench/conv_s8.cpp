// int8 convolution, beside oneDNN's, XNNPACK's and the CPU's exact multiply-add peak.
#include <tenlay/tenlay.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "bench/conv_shape.hpp"
#include "bench/harness.hpp"
#include "bench/limits.hpp"
#include "bench/operator_run.hpp"
#include "bench/peers.hpp"
#include "support/must.hpp"

namespace {

using bench::conv_shape;
using support::must;
using tenlay::dims;
using tenlay::index_t;

/// One block of memory, seen as channels-last and as planar.
struct tensor {
  explicit tensor(const dims& sizes)
      : values(static_cast<std::size_t>(sizes[0] * sizes[1] * sizes[2] * sizes[3])),
        at(values.data(), sizes[0], sizes[1], sizes[2], sizes[3]),
        planar(values.data(), sizes[0], sizes[1], sizes[2], sizes[3]) {}

  bench::array<std::int8_t> values;
  tenlay::view<std::int8_t, tenlay::dextents<4>, tenlay::nhwc> at;
  tenlay::view<std::int8_t, tenlay::dextents<4>, tenlay::nchw> planar;
};

template <class T>
auto as_view(std::vector<T>& values) {
  return tenlay::make_view<tenlay::contiguous<1>>(values.data(), values.size());
}

/// Each filter is scaled to reach 127, as a quantizer leaves it.
struct layer {
  template <class Distribution>
  layer(const dims& sizes, Distribution draw) : weights(sizes) {
    std::mt19937 random(2);
    std::vector<float> filter(static_cast<std::size_t>(sizes[1] * sizes[2] * sizes[3]));
    auto next = weights.values.begin();
    for (index_t o = 0; o < sizes[0]; ++o) {
      float largest = 0;
      for (float& weight : filter) largest = std::max(largest, std::abs(weight = draw(random)));
      for (const float weight : filter) *next++ = static_cast<std::int8_t>(std::lround(weight * 127 / largest));
      bias.push_back(static_cast<std::int32_t>(random() % 2001) - 1000);
      scales.push_back(largest / 250 / std::sqrt(static_cast<float>(filter.size())));
    }
    multipliers = shifts = bias;
    must(tenlay::derive_fixed_point(1, as_view(scales), 1, as_view(multipliers), as_view(shifts)));
  }

  std::int64_t scaled(std::int32_t sum, std::size_t channel, bool fixed_point) const {
    if (!fixed_point) return std::llrint(static_cast<float>(sum) * scales[channel]);
    const std::int64_t high = (std::int64_t{sum} * multipliers[channel] + (1 << 30)) >> 31;
    return std::llround(std::ldexp(static_cast<double>(high), shifts[channel]));  // No scale here reaches 1.
  }

  tensor weights;
  std::vector<std::int32_t> bias, multipliers, shifts;
  std::vector<float> scales;
};

/// Inputs are uniform. Weights are bell-shaped, but for one contender.
class conv_problem : public bench::problem {
 public:
  explicit conv_problem(const conv_shape& shape)
      : params_(shape.params),
        input_(shape.input),
        planar_input_(shape.input),
        output_(shape.output),
        bell_(shape.weights, std::normal_distribution<float>()),
        uniform_(shape.weights, std::uniform_real_distribution<float>(-1.7F, 1.7F)),
        depth_(shape.weights[1] * shape.weights[2] * shape.weights[3]) {
    std::mt19937 random(1);
    for (std::int8_t& value : input_.values) value = static_cast<std::int8_t>(random());
    must(tenlay::copy(input_.at, planar_input_.planar));
  }

  double work() const override { return 2.0 * static_cast<double>(depth_ * output_.at.element_count()); }

  bench::prepared prepare(const std::string& contender) override {
    if (contender == "peak") return bench::int8_peak(work() / 2);
    layer& given = contender == "uniform" ? uniform_ : bell_;
    const bool planar = contender == "NCHW" || contender == "oneDNN NCHW";
    const bool fixed_point = contender == "double_rounding";
    expect(given, planar, fixed_point);
    const tenlay::any_view x = planar ? tenlay::any_view(planar_input_.planar) : input_.at;
    const tenlay::any_view y = planar ? tenlay::any_view(output_.planar) : output_.at;

    const bench::conv_operands operands{x, given.weights.at, given.bias.data(), given.scales.data(), params_, y};
    if (contender == "XNNPACK") return bench::xnnpack_conv(operands);
    if (contender.rfind("oneDNN", 0) == 0) return bench::onednn_conv(operands, contender != "oneDNN s8");

    const auto scaling =
        fixed_point ? tenlay::requantization::double_rounding(as_view(given.multipliers), as_view(given.shifts))
                    : tenlay::requantization::fp32(as_view(given.scales));
    return bench::run_operator(
        contender,
        contender == "in place"
            ? tenlay::conv2d_s8::create_in_place(given.weights.at, as_view(given.bias), scaling, params_)
            : tenlay::conv2d_s8::create(given.weights.at, as_view(given.bias), scaling, params_),
        x, y);
  }

  void clear_output() override { std::fill(output_.values.begin(), output_.values.end(), 0); }
  bool output_is_right() const override { return output_.values == expected_; }

 private:
  void expect(const layer& given, bool planar, bool fixed_point) {
    std::vector<std::int32_t>& sums = sums_[&given];
    const index_t count = output_.at.element_count();
    const index_t channels = output_.at.size(1);
    const index_t pixels = output_.at.size(2) * output_.at.size(3);
    for (auto i = static_cast<index_t>(sums.size()); i < count; ++i) sums.push_back(plain_sum(given, i));
    expected_.resize(sums.size());
    for (index_t i = 0; i < count; ++i) {
      const index_t o = i % channels;
      const std::int64_t value =
          given.scaled(sums[static_cast<std::size_t>(i)], static_cast<std::size_t>(o), fixed_point);
      const index_t position = planar ? (i / channels / pixels * channels + o) * pixels + i / channels % pixels : i;
      expected_[static_cast<std::size_t>(position)] =
          static_cast<std::int8_t>(std::clamp<std::int64_t>(value + params_.output_zero_point, -128, 127));
    }
  }

  /// For the output at this position in channels-last memory.
  std::int32_t plain_sum(const layer& given, index_t position) const {
    const auto& y = output_.at;
    const auto& w = given.weights.at;
    const index_t o = position % y.size(1);
    const index_t column = position / y.size(1) % y.size(3);
    const index_t row = position / y.size(1) / y.size(3) % y.size(2);
    const index_t n = position / y.size(1) / y.size(3) / y.size(2);
    const index_t first_input = o / (y.size(1) / params_.groups) * w.size(1);

    std::int32_t sum = given.bias[static_cast<std::size_t>(o)];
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
    return sum;
  }

  tenlay::conv2d_params params_;
  tensor input_, planar_input_, output_;
  layer bell_, uniform_;
  index_t depth_;
  std::map<const layer*, std::vector<std::int32_t>> sums_;
  bench::array<std::int8_t> expected_;  // Of the contender that was prepared last.
};

}  // namespace

int main(int argc, char** argv) {
  using bench::role;
  return bench::run(argc, argv, [] {
    return bench::family{"conv_s8",
                         "GOP/s",
                         {{"tenlay", role::ours},
                          {"oneDNN s8", role::peer},
                          {"oneDNN u8", role::peer},
                          {"XNNPACK", role::peer},
                          {"peak", role::limit},
                          {"uniform", role::ours, true},
                          {"double_rounding", role::ours, true},
                          {"in place", role::ours, true},
                          {"2 threads", role::ours, true},
                          {"NCHW", role::ours, true},
                          {"oneDNN NCHW", role::peer, true}},
                         bench::parse_as<conv_shape, conv_problem>,
                         {{"tenlay", "XNNPACK"},
                          {"uniform", "tenlay"},
                          {"double_rounding", "tenlay"},
                          {"in place", "tenlay"},
                          {"2 threads", "tenlay"},
                          {"NCHW", "tenlay"},
                          {"NCHW", "oneDNN NCHW"}}};
  });
}
