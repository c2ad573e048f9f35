// Three of tenlay's operators as ExecuTorch kernels. Linking or loading this library registers them.
// operators.py declares the same three for export. A kernel has no state, so these read their weights in place.
#include <executorch/extension/kernel_util/make_boxed_from_unboxed_functor.h>
#include <tenlay/interop/executorch.hpp>
#include <tenlay/ops/conv2d_s8.hpp>
#include <tenlay/ops/dim_order_ops.hpp>
#include <tenlay/ops/linear_bf16.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace {

using executorch::aten::IntArrayRef;
using executorch::aten::Tensor;
using executorch::runtime::KernelRuntimeContext;
using tenlay::from_executorch_const;

/// What does not fit stays out of range, for `create` to refuse.
std::int32_t narrowed(std::int64_t value) {
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(value, INT32_MIN, INT32_MAX));
}

tenlay::status copy_in_order(const Tensor& input, IntArrayRef order, Tensor& out) {
  const auto from = from_executorch_const(input);
  TENLAY_TRY(from.status());
  const auto to = tenlay::resize_in_executorch(out, from->sizes());
  TENLAY_TRY(to.status());
  return tenlay::to_dim_order_copy(*from, {order.data(), order.size()}, *to, tenlay::executorch_pool());
}

Tensor& to_dim_order_copy_out(KernelRuntimeContext& context, const Tensor& input, IntArrayRef order, Tensor& out) {
  tenlay::report_to_executorch(context, copy_in_order(input, order, out));
  return out;
}

tenlay::status convolve(KernelRuntimeContext& context, const Tensor& input, const Tensor& weights,
                        const std::optional<Tensor>& bias, const Tensor& scales, const tenlay::conv2d_params& params,
                        Tensor& out) {
  const auto filters = from_executorch_const(weights);
  const auto offsets = from_executorch_const(bias);
  const auto factors = from_executorch_const(scales);
  TENLAY_TRY(filters.status().about("weights"));
  TENLAY_TRY(offsets.status().about("bias"));
  TENLAY_TRY(factors.status().about("scales"));
  const auto layer =
      tenlay::conv2d_s8::create_in_place(*filters, *offsets, tenlay::requantization::fp32(*factors), params);
  TENLAY_TRY(layer.status());
  return tenlay::run_in_executorch(context, *layer, input, out);
}

Tensor& conv2d_s8_out(KernelRuntimeContext& context, const Tensor& input, const Tensor& weights,
                      const std::optional<Tensor>& bias, const Tensor& scales, std::int64_t stride,
                      std::int64_t padding, std::int64_t groups, std::int64_t input_zero_point,
                      std::int64_t output_zero_point, std::int64_t /*key*/, Tensor& out) {
  tenlay::conv2d_params params{{stride, stride}, {1, 1}, {padding, padding, padding, padding}, groups};
  params.input_zero_point = narrowed(input_zero_point);
  params.output_zero_point = narrowed(output_zero_point);
  tenlay::report_to_executorch(context, convolve(context, input, weights, bias, scales, params, out));
  return out;
}

tenlay::status multiply(KernelRuntimeContext& context, const Tensor& input, const Tensor& weights,
                        const std::optional<Tensor>& bias, Tensor& out) {
  const auto matrix = from_executorch_const(weights);
  const auto offsets = from_executorch_const(bias);
  TENLAY_TRY(matrix.status().about("weights"));
  TENLAY_TRY(offsets.status().about("bias"));
  const auto layer = tenlay::linear_bf16::create_in_place(*matrix, *offsets);
  TENLAY_TRY(layer.status());
  return tenlay::run_in_executorch(context, *layer, input, out);
}

Tensor& linear_bf16_out(KernelRuntimeContext& context, const Tensor& input, const Tensor& weights,
                        const std::optional<Tensor>& bias, std::int64_t /*key*/, Tensor& out) {
  tenlay::report_to_executorch(context, multiply(context, input, weights, bias, out));
  return out;
}

}  // namespace

EXECUTORCH_LIBRARY(tenlay, "to_dim_order_copy.out", to_dim_order_copy_out);
EXECUTORCH_LIBRARY(tenlay, "conv2d_s8.out", conv2d_s8_out);
EXECUTORCH_LIBRARY(tenlay, "linear_bf16.out", linear_bf16_out);
