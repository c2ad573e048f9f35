// A chain of int8 layers as plain numbers, and DS-CNN with seeded weights.
#pragma once

#include <tenlay/tenlay.hpp>

#include <cstdint>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "examples/support/must.hpp"

namespace support {

using int8s = std::vector<std::int8_t>;
using int32s = std::vector<std::int32_t>;

enum class layer_kind { conv, linear, avg_pool, max_pool };

template <class T>
auto vector_view(const std::vector<T>& values) {
  return tenlay::make_view<tenlay::contiguous<1>>(values.data(), values.size());
}

/// A channels-last tensor that owns its elements, of which there may be 2^LimitBits.
template <int LimitBits>
struct activation {
  tenlay::dims sizes;
  int8s values;

  explicit activation(const tenlay::dims& shape) : sizes(shape) {
    const std::int64_t count = sizes[0] * sizes[1] * sizes[2] * sizes[3];
    if (count > 1 << LimitBits)
      throw std::runtime_error("an activation has over 2^" + std::to_string(LimitBits) +
                               " values: check the layers' padding");
    values.resize(static_cast<std::size_t>(count));
  }
  tenlay::any_view image() {
    return tenlay::make_view<tenlay::nhwc>(values.data(), sizes[0], sizes[1], sizes[2], sizes[3]);
  }
  tenlay::any_view rows() {
    return tenlay::make_view<tenlay::contiguous<2>>(values.data(), sizes[0], sizes[1] * sizes[2] * sizes[3]);
  }
};

struct int8_layer {
  layer_kind kind;
  tenlay::conv2d_params conv{};  // A linear layer uses the zero points and the clamp.
  tenlay::pool2d_params pool{};
  tenlay::dims weight_sizes{};  // O,I,H,W, of weights that lie as O,H,W,I. A linear layer's H and W are 1.
  int8s weights{};
  int32s bias{}, multipliers{}, shifts{};  // For double rounding.

  tenlay::conv2d_s8 make_conv() const {
    const tenlay::dims& sizes = weight_sizes;
    const auto filters = tenlay::make_view<tenlay::ohwi>(weights.data(), sizes[0], sizes[1], sizes[2], sizes[3]);
    return must(tenlay::conv2d_s8::create(filters, vector_view(bias), scaling(), conv));
  }
  tenlay::linear_s8 make_linear() const {
    const auto matrix = tenlay::make_view<tenlay::contiguous<2>>(weights.data(), weight_sizes[0], weight_sizes[1]);
    return must(tenlay::linear_s8::create(matrix, vector_view(bias), scaling(),
                                          {conv.input_zero_point, conv.output_zero_point, conv.clamp}));
  }
  tenlay::requantization scaling() const {
    return tenlay::requantization::double_rounding(vector_view(multipliers), vector_view(shifts));
  }
};

struct int8_model {
  std::string name;
  tenlay::dims input_sizes;  // N,C,H,W, of an input that is channels-last.
  int8s input;
  std::vector<int8_layer> layers;
};

/// Nine convolutions, an average pool and a linear layer. The factors keep values in range, and mean nothing.
inline int8_model seeded_ds_cnn() {
  std::mt19937 random(1);
  const auto noise = [&](std::int64_t count) {
    int8s values(static_cast<std::size_t>(count));
    for (std::int8_t& value : values) value = static_cast<std::int8_t>(static_cast<int>(random() % 255) - 127);
    return values;
  };
  int8_model model{"seeded DS-CNN", {1, 1, 49, 10}, noise(490), {}};
  const auto add = [&](layer_kind kind, const tenlay::dims& sizes, std::int32_t shift, tenlay::conv2d_params params) {
    if (kind == layer_kind::conv) params.clamp = {0, 127};
    const auto outputs = static_cast<std::size_t>(sizes[0]);
    model.layers.push_back({kind,
                            params,
                            {},
                            sizes,
                            noise(sizes[0] * sizes[1] * sizes[2] * sizes[3]),
                            int32s(outputs),
                            int32s(outputs, 1'400'000'000),
                            int32s(outputs, shift)});
  };

  tenlay::conv2d_params stem;
  stem.stride = {2, 2};
  stem.padding = {4, 1, 5, 1};
  add(layer_kind::conv, {64, 1, 10, 4}, -8, stem);
  tenlay::conv2d_params depthwise;
  depthwise.groups = 64;
  depthwise.padding = {1, 1, 1, 1};
  for (int block = 0; block < 4; ++block) {
    add(layer_kind::conv, {64, 1, 3, 3}, -7, depthwise);
    add(layer_kind::conv, {64, 64, 1, 1}, -8, {});
  }
  model.layers.push_back({layer_kind::avg_pool, {}, {{25, 5}}});
  add(layer_kind::linear, {12, 64, 1, 1}, -8, {});
  return model;
}

}  // namespace support
