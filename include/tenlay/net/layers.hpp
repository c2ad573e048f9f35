// All of tenlay's layers. Those with a header of their own compile faster from it.
#pragma once

#include "tenlay/net/layers/conv.hpp"
#include "tenlay/net/layers/elementwise.hpp"
#include "tenlay/net/layers/float_products.hpp"
#include "tenlay/net/layers/floats.hpp"
#include "tenlay/net/layers/linear.hpp"
#include "tenlay/net/layers/lines.hpp"
#include "tenlay/net/layers/matmul.hpp"
#include "tenlay/net/layers/movement.hpp"
#include "tenlay/net/layers/narrow_linear.hpp"
#include "tenlay/net/layers/opaque.hpp"
#include "tenlay/net/layers/pool.hpp"
#include "tenlay/net/layers/quantize.hpp"
#include "tenlay/net/layers/reduce.hpp"
#include "tenlay/net/layers/resize.hpp"
#include "tenlay/net/layers/transposed_conv.hpp"
#include "tenlay/net/runner.hpp"
#include "tenlay/ops/extremum_s8.hpp"
#include "tenlay/ops/prelu_s8.hpp"
#include "tenlay/ops/squared_difference_s8.hpp"
#include "tenlay/ops/sub_s8.hpp"

namespace tenlay::net {

/// Each of these is the operator of its name.
using sub = basic_binary<detail::sub_spec>;
using maximum = basic_binary<detail::maximum_spec>;
using minimum = basic_binary<detail::minimum_spec>;
using squared_difference = basic_binary<detail::squared_difference_spec>;
using prelu = basic_binary<detail::prelu_spec>;

/// It links no kernel for floats.
using int8_runner =
    basic_runner<conv, transposed_conv, linear, matmul, avg_pool, max_pool, global_avg_pool, add, sub, mul, mul_add,
                 maximum, minimum, squared_difference, prelu, lookup, reduce, softmax, log_softmax, layer_norm, resize,
                 quantize, dequantize, concatenate, pad, mirror_pad, permute, rearrange, opaque>;

using runner = int8_runner::with<conv_f32, transposed_conv_f32, linear_f32, matmul_f32, avg_pool_f32, max_pool_f32,
                                 add_f32, sub_f32, mul_f32, div_f32, maximum_f32, minimum_f32, squared_difference_f32,
                                 prelu_f32, activation_f32, reduce_f32, softmax_f32, log_softmax_f32, layer_norm_f32,
                                 resize_f32, convert, linear_bf16, linear_8da4w, linear_8da8w>;

}  // namespace tenlay::net
