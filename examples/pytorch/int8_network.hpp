// A small runtime for int8 image classifiers: from a camera's pixels to float scores, in one arena.
#pragma once

#include <tenlay/ops.hpp>
#include <tenlay/plan.hpp>

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "examples/support/must.hpp"

namespace support {

/// Layers are added in the order that they run. Each names its inputs by number and returns its output's; the
/// normalized image is 0. Activations are channels-last.
class int8_network {
 public:
  int8_network(const tenlay::dims& image_sizes, const tenlay::normalization& how) : how_(how) {
    add_tensor(image_sizes, tenlay::dtype::i8);
  }

  int conv(int input, tenlay::conv2d_s8 created) {
    const auto conv = std::make_shared<tenlay::conv2d_s8>(std::move(created));
    return add_layer(
        {input}, must(conv->output_sizes(sizes(input))), tenlay::dtype::i8,
        [conv](const call& with) { return conv->run(with.a, with.output, with.memory, with.threads); },
        [conv](const call& with) { return conv->scratch_bytes(with.a, with.output, with.threads); });
  }

  int max_pool(int input, const tenlay::max_pool2d_s8& pool) {
    return add_layer({input}, must(pool.output_sizes(sizes(input))), tenlay::dtype::i8,
                     [pool](const call& with) { return pool.run(with.a, with.output, with.threads); });
  }

  int add(int a, int b, const tenlay::add_s8& sum) {
    return add_layer({a, b}, must(sum.output_sizes(sizes(a), sizes(b))), tenlay::dtype::i8,
                     [sum](const call& with) { return sum.run(with.a, with.b, with.output, with.threads); });
  }

  int global_avg_pool(int input) {
    return add_layer({input}, {sizes(input)[0], sizes(input)[1], 1, 1}, tenlay::dtype::i8,
                     [](const call& with) { return tenlay::global_avg_pool2d_s8(with.a, with.output, with.threads); });
  }

  int dequantize(int input, const tenlay::quantization& scheme) {
    return add_layer({input}, sizes(input), tenlay::dtype::f32,
                     [scheme](const call& with) { return tenlay::dequantize(with.a, scheme, with.output); });
  }

  /// Takes N,C,1,1, and keeps the scores in float so that no two tie.
  int classifier(int input, tenlay::linear_8da8w created) {
    const auto linear = std::make_shared<tenlay::linear_8da8w>(std::move(created));
    const auto rows = [](const auto& image) { return *tenlay::flatten(image, 1, 3); };
    const tenlay::dims scores = must(linear->output_sizes({sizes(input)[0], sizes(input)[1]}));
    return add_layer(
        {input}, {scores[0], scores[1], 1, 1}, tenlay::dtype::f32,
        [=](const call& with) { return linear->run(rows(with.a), rows(with.output), with.memory, with.threads); },
        [=](const call& with) { return linear->scratch_bytes(rows(with.a), rows(with.output), with.threads); });
  }

  /// Allocates only the first time that it is given this many threads. @return The last layer's output.
  tenlay::any_const_view run(const tenlay::camera_frame& frame, const tenlay::executor& threads) {
    if (prepared_for_ != threads.concurrency()) prepare(threads);
    must(tenlay::normalize(frame, how_, tensors_.front(), threads));
    for (const layer& step : layers_) must(step.run(call_of(step, threads)));
    return tensors_.back();
  }

 private:
  struct call {
    const tenlay::any_view &a, &b, &output;
    tenlay::scratch memory;
    const tenlay::executor& threads;
  };

  struct layer {
    std::size_t a, b, output;
    std::function<tenlay::status(const call&)> run;
    std::function<std::size_t(const call&)> scratch_bytes;
  };

  const tenlay::dims& sizes(int tensor) const { return specs_.at(static_cast<std::size_t>(tensor)).first; }

  int add_tensor(const tenlay::dims& tensor_sizes, tenlay::dtype type) {
    const int step = static_cast<int>(specs_.size());
    const std::size_t bytes = must(tenlay::any_tensor::storage_bytes(type, tensor_sizes));
    specs_.emplace_back(tensor_sizes, type);
    buffers_.push_back({static_cast<std::int64_t>(bytes), step, step});
    prepared_for_ = 0;
    return step;
  }

  int add_layer(std::vector<int> inputs, tenlay::dims output_sizes, tenlay::dtype type, decltype(layer::run) run,
                decltype(layer::scratch_bytes) scratch_bytes = {}) {
    const int output = add_tensor(output_sizes, type);
    for (const int input : inputs) buffers_[static_cast<std::size_t>(input)].last = output;
    layers_.push_back({static_cast<std::size_t>(inputs.front()), static_cast<std::size_t>(inputs.back()),
                       static_cast<std::size_t>(output), std::move(run), std::move(scratch_bytes)});
    return output;
  }

  call call_of(const layer& step, const tenlay::executor& threads) {
    return {tensors_[step.a], tensors_[step.b], tensors_[step.output], {scratch_.data(), scratch_.size()}, threads};
  }

  void prepare(const tenlay::executor& threads) {
    constexpr std::int64_t cache_line = 64;
    const tenlay::plan::arena_size placed = must(tenlay::plan::place_buffers(
        buffers_.data(), buffers_.size(), tenlay::plan::memory_planner::search, cache_line));
    arena_ = must(tenlay::any_tensor::create(tenlay::dtype::u8, {placed.bytes}, {0}));
    tensors_.clear();
    for (std::size_t i = 0; i < specs_.size(); ++i) {
      std::byte* const data = static_cast<std::byte*>(arena_.view().data()) + buffers_[i].offset;
      tensors_.push_back(
          must(tenlay::any_view::from_dim_order(data, specs_[i].second, specs_[i].first, tenlay::nhwc::axes)));
    }
    for (const layer& step : layers_) {
      if (step.scratch_bytes) scratch_.resize(std::max(scratch_.size(), step.scratch_bytes(call_of(step, threads))));
    }
    prepared_for_ = threads.concurrency();
  }

  tenlay::normalization how_;
  std::vector<layer> layers_;
  std::vector<std::pair<tenlay::dims, tenlay::dtype>> specs_;
  std::vector<tenlay::plan::buffer> buffers_;
  std::vector<tenlay::any_view> tensors_;
  tenlay::any_tensor arena_;
  std::vector<std::byte> scratch_;
  int prepared_for_ = 0;  // A number of threads.
};

}  // namespace support
