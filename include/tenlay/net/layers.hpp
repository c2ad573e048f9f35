// All of tenlay's layers. Those with a header of their own compile faster from it.
#pragma once

#include "tenlay/net/layers/conv.hpp"
#include "tenlay/net/layers/elementwise.hpp"
#include "tenlay/net/layers/linear.hpp"
#include "tenlay/net/layers/movement.hpp"
#include "tenlay/net/layers/pool.hpp"
#include "tenlay/net/layers/quantize.hpp"
#include "tenlay/net/layers/softmax.hpp"
#include "tenlay/net/runner.hpp"
#include "tenlay/ops/mul_s8.hpp"

namespace tenlay::net {

/// `add_s8`, from `add_params`.
using add = basic_binary<detail::add_spec>;
/// `mul_s8`, from `mul_params`.
using mul = basic_binary<detail::mul_spec>;

using runner = basic_runner<conv, linear, avg_pool, max_pool, global_avg_pool, add, mul, clamp, softmax, quantize,
                            dequantize, concatenate, pad, permute>;

}  // namespace tenlay::net
