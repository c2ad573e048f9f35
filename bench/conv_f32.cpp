// Float convolution with a bias and a ReLU, beside oneDNN's and the CPU's FMA peak. Operations are counted as a plain
// loop has them, so Winograd's method can pass the peak.
#include <tenlay/layout.hpp>
#include <tenlay/ops/conv_f32.hpp>
#include <tenlay/ops/copy.hpp>

#include <algorithm>
#include <cmath>
#include <random>

#include "bench/conv_shape.hpp"
#include "bench/limits.hpp"
#include "bench/operator_run.hpp"
#include "bench/peers.hpp"
#include "support/must.hpp"

namespace {

using support::must;
using tenlay::index_t;
using image = tenlay::view<float, tenlay::dextents<4>, tenlay::strided>;

/// Values from -1 to 1, in one block of memory that is seen as channels-last or as planar.
struct tensor {
  tensor(const tenlay::dims& given, unsigned seed)
      : sizes(given), values(static_cast<std::size_t>(sizes[0] * sizes[1] * sizes[2] * sizes[3])) {
    std::mt19937 random(seed);
    for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
  }

  tenlay::any_view as(bool planar) {
    return must(
        tenlay::any_view::from_dim_order(values.data(), tenlay::dtype::f32, sizes,
                                         planar ? tenlay::contiguous_order(4) : tenlay::channels_last_order(4)));
  }

  tenlay::dims sizes;
  bench::array<float> values;
};

class conv_problem : public bench::problem {
 public:
  explicit conv_problem(const bench::conv_shape& shape)
      : params_(shape.params),
        input_(shape.input, 1),
        weights_(shape.weights, 2),
        bias_({shape.weights[0], 1, 1, 1}, 3),
        output_(shape.output, 4) {
    for (float& weight : weights_.values) weight = static_cast<float>(tenlay::bf16(weight));
  }

  double work() const override { return 2 * depth() * static_cast<double>(output_.values.size()); }

  bench::prepared prepare(const std::string& contender) override {
    if (contender == "peak") return bench::f32_peak(work() / 2);
    const bool planar = contender == "NCHW" || contender == "oneDNN NCHW";
    x_ = input_.as(planar), y_ = output_.as(planar), w_ = weights_.as(false);
    if (contender.rfind("oneDNN", 0) == 0) return bench::onednn_float_conv(x_, w_, bias_.values.data(), params_, y_);

    tenlay::conv2d_f32_params params = tenlay::detail::with_clamp(params_, {0, tenlay::no_clamp.high});
    params.winograd = contender != "direct";
    params.kept = contender == "bf16 weights" ? tenlay::dtype::bf16 : tenlay::dtype::f32;
    const auto bias = tenlay::make_view<tenlay::contiguous<1>>(bias_.values.data(), bias_.values.size());
    return bench::run_operator(contender, tenlay::conv2d_f32::create(w_, bias, params), x_, y_);
  }

  void clear_output() override { std::fill(output_.values.begin(), output_.values.end(), NAN); }

  /// At a thousand places.
  bool output_is_right() const override {
    const image y = must(y_.as<image>());
    std::mt19937 random(5);
    const auto along = [&](int axis) {
      return static_cast<index_t>(random() % static_cast<std::size_t>(y.size(axis)));
    };
    for (int sample = 0; sample < 1000; ++sample) {
      const index_t at[] = {along(0), along(1), along(2), along(3)};
      if (!(std::abs(static_cast<double>(y(at[0], at[1], at[2], at[3])) - std::max(plain_sum(at), 0.0)) <=
            0x1p-19 * depth()))
        return false;
    }
    return true;
  }

 private:
  double depth() const { return static_cast<double>(weights_.sizes[1] * weights_.sizes[2] * weights_.sizes[3]); }

  double plain_sum(const index_t (&at)[4]) const {
    const image x = must(x_.as<image>());
    const image w = must(w_.as<image>());
    const index_t first_input = at[1] / (w.size(0) / params_.groups) * w.size(1);
    auto sum = static_cast<double>(bias_.values[static_cast<std::size_t>(at[1])]);
    for (index_t tap = 0; tap < w.size(2) * w.size(3); ++tap) {
      const index_t row =
          at[2] * params_.stride.height - params_.padding.top + tap / w.size(3) * params_.dilation.height;
      const index_t column =
          at[3] * params_.stride.width - params_.padding.left + tap % w.size(3) * params_.dilation.width;
      for (index_t i = 0; i < w.size(1) && std::min(row, column) >= 0 && row < x.size(2) && column < x.size(3); ++i)
        sum +=
            static_cast<double>(x(at[0], first_input + i, row, column) * w(at[1], i, tap / w.size(3), tap % w.size(3)));
    }
    return sum;
  }

  tenlay::conv2d_params params_;
  tensor input_, weights_, bias_, output_;
  tenlay::any_view x_, w_, y_;  // Of the contender that was prepared last.
};

}  // namespace

int main(int argc, char** argv) {
  using bench::role;
  return bench::run(argc, argv, [] {
    return bench::family{"conv_f32",
                         "GFLOP/s",
                         {{"tenlay", role::ours},
                          {"oneDNN", role::peer},
                          {"peak", role::limit},
                          {"direct", role::ours, true},
                          {"bf16 weights", role::ours, true},
                          {"2 threads", role::ours, true},
                          {"NCHW", role::ours, true},
                          {"oneDNN NCHW", role::peer, true}},
                         bench::parse_as<bench::conv_shape, conv_problem>,
                         {{"direct", "peak"},
                          {"bf16 weights", "direct"},
                          {"2 threads", "tenlay"},
                          {"NCHW", "tenlay"},
                          {"NCHW", "oneDNN NCHW"}}};
  });
}
