#pragma once

#include "tenlay/net/network.hpp"

namespace tenlay::detail {

/// What a pass edits a network with. Nodes keep their indices until `finish`.
class rewriter {
 public:
  TENLAY_KEYED explicit rewriter(net::network original) noexcept : model_(std::move(original)) {}

  TENLAY_KEYED const net::network& model() const noexcept { return model_; }

  /// Has another layer make a tensor. @pre it gives the same values, from inputs that come before that tensor.
  template <class Layer>
  TENLAY_KEYED status replace(net::tensor old, const Layer& settings, std::initializer_list<net::tensor> inputs) {
    const auto place = static_cast<std::size_t>(old.node);
    model_.set_origin(model_.facts(old).origin);
    TENLAY_TRY(model_.add("", settings, inputs, model_.facts(old).scheme).status());
    model_.set_origin(plan::none);
    model_.nodes_.back().name = model_.nodes_[place].name;
    const auto move_last = [place](auto& list) {
      list[place] = list.back();
      list.pop_back();
    };
    move_last(model_.nodes_), move_last(model_.layers_), move_last(model_.facts_);
    return {};
  }

  /// Drops each node that no output needs, but no input.
  TENLAY_KEYED net::network finish() && {
    const std::size_t count = model_.nodes_.size();
    std::vector<bool> needed(count);
    for (std::size_t i = count; i-- > 0;) {
      const plan::node& node = model_.nodes_[i];
      needed[i] = needed[i] || node.kind == plan::op::input || node.kind == plan::op::output;
      for (std::size_t input = 0; needed[i] && input < node.input_count; ++input)
        needed[static_cast<std::size_t>(model_.facts_[i].inputs[input].node)] = true;
    }

    // The layers move to new memory, so that a runner from before is refused.
    std::vector<net::layer> layers;
    std::vector<net::tensor> moved(count);
    for (std::size_t i = 0; i < count; ++i) {
      if (!needed[i]) continue;
      const std::size_t place = layers.size();
      moved[i] = {static_cast<int>(place)};
      layers.push_back(model_.layers_[i]);
      model_.nodes_[place] = model_.nodes_[i];
      model_.facts_[place] = model_.facts_[i];
      for (std::size_t input = 0; input < model_.nodes_[place].input_count; ++input) {
        net::tensor& read = model_.facts_[place].inputs[input];
        read = moved[static_cast<std::size_t>(read.node)];
      }
    }
    model_.nodes_.resize(layers.size());
    model_.facts_.resize(layers.size());
    model_.layers_ = std::move(layers);
    return std::move(model_);
  }

 private:
  net::network model_;
};

}  // namespace tenlay::detail
