#pragma once

#include "tenlay/net/layers/opaque.hpp"
#include "tenlay/net/network.hpp"

namespace tenlay::detail {

/// Builds a network again, node by node. Passes see each as it arrives, and may add others that stand for it.
class rewriter {
 public:
  /// Gives a tensor with the same values as `at`: that one itself, if it has nothing better. One that fails is ignored.
  using pass = result<net::tensor> (*)(rewriter& edit, net::tensor at);

  TENLAY_KEYED static net::network rewritten(net::network old, std::initializer_list<pass> passes) {
    rewriter edit(passes);
    edit.model_.names_ = std::move(old.names_);
    edit.model_.owned_ = std::move(old.owned_);
    const std::vector<int> readers = readers_in(old);
    std::vector<net::tensor> moved(readers.size());
    for (std::size_t i = 0; i < readers.size(); ++i) {
      if (readers[i] == 0) continue;
      const net::tensor copied = edit.copy(old, i, moved);
      moved[i] = edit.settled(copied);
      const auto place = static_cast<std::size_t>(moved[i].node);
      edit.readers_[place] += readers[i] - 1;
      if (moved[i].node <= copied.node) continue;
      edit.model_.nodes_[place].name = old.nodes_[i].name;
      edit.model_.facts_[place].scheme = old.facts_[i].scheme;
    }
    edit.model_.set_origin(plan::none);
    return std::move(edit.model_);
  }

  /// These last until the next node is added.
  TENLAY_KEYED const net::node_facts& facts(net::tensor x) const noexcept { return model_.facts(x); }
  TENLAY_KEYED const plan::node& node(net::tensor x) const noexcept { return model_.nodes()[x.node]; }

  TENLAY_KEYED net::layer layer_of(net::tensor x) const noexcept { return model_.layers()[x.node]; }
  template <class Layer>
  TENLAY_KEYED const Layer* as(net::tensor x) const noexcept {
    return layer_of(x).as<Layer>();
  }
  TENLAY_KEYED net::tensor input_of(net::tensor x, std::size_t position = 0) const noexcept {
    return facts(x).inputs[position];
  }
  /// It may be wrong after earlier rewrites, so only speed may depend on it.
  TENLAY_KEYED bool has_one_reader(net::tensor x) const noexcept { return listed(readers_)[x.node] == 1; }

  /// The passes see these too.
  template <class Layer>
  TENLAY_KEYED result<net::tensor> add(const Layer& settings, std::initializer_list<net::tensor> inputs) {
    return arrived(model_.add(name_, settings, inputs, facts(*inputs.begin()).scheme));
  }
  TENLAY_KEYED result<net::tensor> reshape(net::tensor x, const dims& sizes) {
    return arrived(model_.reshape(name_, x, sizes));
  }

 private:
  TENLAY_KEYED explicit rewriter(std::initializer_list<pass> passes) : passes_(passes) {}

  /// Among the nodes that are needed. Those that stay for their own sake count as one of their own.
  TENLAY_KEYED static std::vector<int> readers_in(const net::network& model) {
    std::vector<int> readers(model.nodes_.size());
    for (std::size_t i = readers.size(); i-- > 0;) {
      const plan::node& node = model.nodes_[i];
      const bool stays = node.kind == plan::op::input || node.kind == plan::op::output ||
                         model.layers_[i].as<net::opaque>() != nullptr;
      readers[i] = larger(readers[i], stays ? 1 : 0);
      for (std::size_t input = 0; readers[i] > 0 && input < node.input_count; ++input)
        ++readers[static_cast<std::size_t>(model.facts_[i].inputs[input].node)];
    }
    return readers;
  }

  TENLAY_KEYED net::tensor copy(const net::network& old, std::size_t index, const std::vector<net::tensor>& moved) {
    plan::node own = old.nodes_[index];
    net::node_facts known = old.facts_[index];
    for (std::size_t i = 0; i < own.input_count; ++i) {
      known.inputs[i] = listed(moved)[known.inputs[i].node];
      own.inputs[i] = node(known.inputs[i]).name;
    }
    model_.nodes_.push_back(own);
    model_.layers_.push_back(old.layers_[index]);
    model_.facts_.push_back(known);
    model_.set_origin(known.origin);
    name_ = own.name;
    return {model_.nodes().size() - 1};
  }

  TENLAY_KEYED result<net::tensor> arrived(const result<net::tensor>& added) {
    return added.ok() ? settled(*added) : added;
  }

  TENLAY_KEYED net::tensor settled(net::tensor at) {
    readers_.resize(model_.nodes_.size(), 1);
    for (const pass next : passes_) {
      const result<net::tensor> better = next(*this, at);
      if (better.ok() && better->node != at.node) return *better;
    }
    return at;
  }

  net::network model_;
  std::vector<pass> passes_;
  std::vector<int> readers_;
  std::string_view name_;  // Of the node that is being rewritten.
};

}  // namespace tenlay::detail
