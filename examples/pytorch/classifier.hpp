// An int8 image classifier, from a camera's pixels to float scores. Its last layer is one that tenlay does not have.
#pragma once

#include <tenlay/net.hpp>
#include <tenlay/ops.hpp>

#include <vector>

#include "support/must.hpp"

namespace support {

/// A linear layer that keeps its results in float, so that no two scores tie.
struct float_scores {
  static constexpr std::string_view name = "float_scores";
  static constexpr int input_count = 1;
  using operator_type = tenlay::linear_8da8w;

  tenlay::result<tenlay::plan::node> node(tenlay::net::input_list /*inputs*/) const {
    return tenlay::plan::linear("", "", weights.size(0));
  }
  tenlay::result<std::size_t> storage_bytes() const {
    return operator_type::storage_bytes(weights.sizes(), scales.sizes());
  }
  tenlay::result<operator_type> create(tenlay::storage memory) const {
    return operator_type::create(weights, scales, bias, tenlay::no_clamp, memory);
  }
  static std::size_t scratch_bytes(const operator_type& made, const tenlay::net::call& with) {
    return made.scratch_bytes(with.input(), with.output(), with.threads());
  }
  static tenlay::status run(const operator_type& made, const tenlay::net::call& with) {
    return made.run(with.input(), with.output(), with.memory(), with.threads());
  }

  tenlay::any_const_view weights, scales, bias;
};

/// Each layer names its inputs by number and returns its output's. The normalized image is 0.
class classifier {
 public:
  classifier(const tenlay::dims& image_sizes, const tenlay::normalization& how) : how_(how) {
    must(network_.input("image", image_sizes, tenlay::dtype::i8));
  }

  /// A copy that lasts as long as the classifier.
  tenlay::any_const_view keep(const tenlay::any_const_view& values) {
    const tenlay::dims order = tenlay::contiguous_order(values.rank());
    const tenlay::any_view kept =
        must(network_.keep(must(tenlay::any_tensor::create(values.dtype(), values.sizes(), order))));
    must(tenlay::copy(values, kept));
    return kept;
  }

  template <class Layer, class... Numbers>
  int add(const Layer& layer, Numbers... inputs) {
    return must(network_.add("", layer, {tenlay::net::tensor{inputs}...})).node;
  }

  /// Ends the network, and packs its weights. @param features Of sizes 1,C,1,1.
  int finish(int features, const float_scores& last) {
    const int scores = add(last, must(network_.reshape("", {features}, {1, -1})).node);
    must(network_.output({scores}));
    runner_ = must(runner::create(network_));
    return scores;
  }

  /// Plans, and allocates, only when the number of threads changes.
  tenlay::any_const_view run(const tenlay::camera_frame& frame, const tenlay::executor& threads) {
    if (planned_for_ != threads.concurrency()) {
      planned_ = must(tenlay::net::plan_network(network_, runner_, tenlay::net::usual_options, threads));
      memory_.resize(planned_.scratch_bytes());
      planned_for_ = threads.concurrency();
    }
    const tenlay::scratch arena{memory_.data(), memory_.size()};
    must(tenlay::normalize(frame, how_, must(planned_.input(0, arena)), threads));
    must(runner_.run(planned_, arena, threads));
    return must(planned_.output(0, arena));
  }

 private:
  using runner = tenlay::net::runner::with<float_scores>;

  tenlay::normalization how_;
  tenlay::net::network network_;
  runner runner_;
  tenlay::net::planned_network planned_;
  int planned_for_ = 0;
  std::vector<std::byte> memory_;
};

}  // namespace support
