// A network of int8 layers that each read the one before, and DS-CNN with seeded weights.
#pragma once

#include <tenlay/net.hpp>
#include <tenlay/ops/dim_order_ops.hpp>

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>

#include "support/must.hpp"

namespace support {

/// Its input and its output have sizes N,H,W,C.
class chain {
 public:
  /// @param limit_bits A tensor may have 2 to this power of values.
  chain(std::string model_name, const tenlay::any_const_view& sample, int limit_bits)
      : name(std::move(model_name)), limit_bits_(limit_bits) {
    check_count(sample.sizes(), name + ": the input");
    input = keep(sample, sample.sizes());
    stored_ = must(network.input("input", input.sizes(), tenlay::dtype::i8), name + ": the input");
    last_ = must(network.add("image", tenlay::net::permute{{0, 3, 1, 2}}, {stored_}), name + ": the input");
  }

  /// A row-major copy that the network owns.
  tenlay::any_const_view keep(const tenlay::any_const_view& values, const tenlay::dims& sizes) {
    const tenlay::any_view kept = must(
        network.keep(must(tenlay::any_tensor::create(values.dtype(), sizes, tenlay::contiguous_order(sizes.size())))));
    must(tenlay::view_copy(values, sizes, kept));
    return kept;
  }

  template <class Layer>
  void add(const Layer& layer) {
    network.set_origin(++layers_);
    last_ = must(network.add("", layer, {last_}), where(layers_));
    stored_ = {};
    check_count(network.facts(last_).sizes, where(layers_) + ": its output");
  }

  /// Makes each image one pixel, so that a 1x1 convolution is a linear layer, and firmware needs no other operator.
  void flatten() {
    if (stored_.node == tenlay::plan::none)
      stored_ = must(network.add("", tenlay::net::permute{{0, 2, 3, 1}}, {last_}));
    last_ = must(network.reshape("", stored_, {input.size(0), -1, 1, 1}));
  }

  void finish() { must(network.output(last_, {0, 2, 3, 1})); }

  /// Its operators, or an error that names the layer.
  template <class Runner>
  Runner create() const {
    auto made = Runner::create(network);
    const auto node = static_cast<int>(std::max<std::int64_t>(made.status().node(), tenlay::plan::none));
    must(made.status().at_node(tenlay::plan::none), where(network.facts({node}).origin));
    return *std::move(made);
  }

  std::string name;
  tenlay::net::network network;
  tenlay::any_const_view input;

 private:
  std::string where(int layer) const { return name + ", layer " + std::to_string(layer); }

  void check_count(const tenlay::dims& sizes, const std::string& what) const {
    if (tenlay::detail::saturating_count(sizes) > std::int64_t{1} << limit_bits_)
      throw std::runtime_error(what + " has over 2^" + std::to_string(limit_bits_) + " values");
  }

  int limit_bits_;
  tenlay::net::tensor last_;    // As N,C,H,W.
  tenlay::net::tensor stored_;  // The same as N,H,W,C, if there is such a node.
  int layers_ = 0;
};

/// Knows every layer that a chain can have.
using chain_runner =
    tenlay::net::basic_runner<tenlay::net::conv, tenlay::net::avg_pool, tenlay::net::max_pool, tenlay::net::permute>;

/// Nine convolutions, an average pool and a linear layer. The factors keep values in range, and mean nothing.
inline chain seeded_ds_cnn() {
  std::mt19937 random(1);
  const auto noise = [&](const tenlay::dims& sizes) {
    tenlay::any_tensor made = must(tenlay::any_tensor::create(tenlay::dtype::i8, sizes, tenlay::contiguous_order(4)));
    std::generate_n(static_cast<std::int8_t*>(made.view().data()), made.view().element_count(),
                    [&] { return static_cast<std::int8_t>(static_cast<int>(random() % 255) - 127); });
    return made;
  };
  chain model("seeded DS-CNN", noise({1, 49, 10, 1}), 24);
  const auto add = [&](const tenlay::dims& stored_sizes, std::int32_t shift, const tenlay::conv2d_params& params) {
    const auto word = [&](std::int32_t value) {
      return model.keep(tenlay::make_view<tenlay::contiguous<1>>(&value, 1), {1});
    };
    const tenlay::any_const_view weights = must(permute(model.keep(noise(stored_sizes), stored_sizes), {0, 3, 1, 2}));
    model.add(tenlay::net::conv(weights, tenlay::no_bias,
                                tenlay::requantization::double_rounding(word(1'400'000'000), word(shift)), params));
  };

  constexpr tenlay::int8_range relu{0, 127};
  add({64, 10, 4, 1}, -8, {{2, 2}, {1, 1}, {4, 1, 5, 1}, 1, 0, 0, relu});
  for (int block = 0; block < 4; ++block) {
    add({64, 3, 3, 1}, -7, {{1, 1}, {1, 1}, {1, 1, 1, 1}, 64, 0, 0, relu});
    add({64, 1, 1, 64}, -8, {{1, 1}, {1, 1}, {}, 1, 0, 0, relu});
  }
  model.add(tenlay::net::avg_pool(tenlay::pool2d_params{{25, 5}}));
  add({12, 1, 1, 64}, -8, {});
  model.finish();
  return model;
}

}  // namespace support
