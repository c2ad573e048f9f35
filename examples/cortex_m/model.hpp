// What the header from embed_model is written in.
#pragma once

#include <tenlay/net/layers/conv.hpp>
#include <tenlay/net/layers/pool.hpp>
#include <tenlay/net/runner.hpp>

#include <algorithm>
#include <cstdint>

namespace firmware {

using namespace tenlay::net;
using tenlay::plan::buffer;
using tenlay::plan::op;
using tenlay::plan::step;

/// Channels-last, of sizes N,C,H,W or O,I,H,W.
constexpr tenlay::any_const_view image(const std::int8_t* data, const tenlay::dims& sizes) {
  return tenlay::make_view<tenlay::nhwc>(data, sizes[0], sizes[1], sizes[2], sizes[3]);
}

template <std::size_t Count>
constexpr tenlay::any_const_view words(const std::int32_t (&values)[Count]) {
  return tenlay::make_view<tenlay::contiguous<1>>(&values[0], Count);
}

constexpr std::size_t scratch_for(const conv& layer, const tenlay::dims& input) {
  return *tenlay::conv2d_s8::scratch_bound_in_place(layer.weights.sizes(), layer.params, input);
}

template <class... Models>
struct model_list {};

}  // namespace firmware
