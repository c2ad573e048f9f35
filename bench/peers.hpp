// The peers, each called in the way that suits it best. Everything that depends only on weights is done beforehand.
#pragma once

#include <tenlay/core.hpp>
#include <tenlay/cpu.hpp>
#include <tenlay/layout.hpp>

#include <string>

#include "bench/harness.hpp"

namespace bench {

/// Holds the peers to one thread and to `limit`. @return Their versions.
std::string set_up_peers(tenlay::isa limit);

prepared onednn_reorder(const tenlay::any_const_view& source, const tenlay::any_view& destination);

/// Dense tensors: activations, OHWI weights, and a bias and a scale for each output channel.
struct conv_operands {
  tenlay::any_const_view input, weights;
  const std::int32_t* bias;
  const float* scales;
  tenlay::conv2d_params params;
  tenlay::any_view output;
};

/// Activations that are not channels-last pass through its reorders, which are timed.
/// @param unsigned_input Gives it the same values as uint8, converted beforehand, which it is faster with.
prepared onednn_conv(const conv_operands& conv, bool unsigned_input);

/// @pre the activations are channels-last.
prepared xnnpack_conv(const conv_operands& conv);

/// With OHWI weights and a ReLU. Planar activations pass through its reorders, which are timed, to the layouts that it
/// likes best.
prepared onednn_float_conv(const tenlay::any_const_view& input, const tenlay::any_const_view& weights,
                           const float* bias, const tenlay::conv2d_params& params, const tenlay::any_view& output);

/// Row-major c = a * b. Where oneDNN has no tuned bf16 kernel, or if `widened`, it gets both sides widened to fp32
/// beforehand. Each run takes the next of `copies` of b.
prepared onednn_matmul(const tenlay::any_const_view& a, const tenlay::any_const_view& b, const tenlay::any_view& c,
                       std::size_t copies, bool widened);

}  // namespace bench
