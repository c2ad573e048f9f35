// Three of tenlay's operators as ExecuTorch kernels. Linking or loading this library registers them.
// operators.py declares the same three for export.
#include <executorch/extension/kernel_util/make_boxed_from_unboxed_functor.h>
#include <tenlay/interop/executorch.hpp>
#include <tenlay/ops/conv2d_s8.hpp>
#include <tenlay/ops/dim_order_ops.hpp>
#include <tenlay/ops/linear_bf16.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

namespace {

using executorch::aten::IntArrayRef;
using executorch::aten::Tensor;
using executorch::runtime::KernelRuntimeContext;
using tenlay::from_executorch_const;

/// A kernel has no state of its own, so packed weights are kept here for the life of the process. The key is a hash
/// that export makes of the layer: an address could pass to other weights once a program is unloaded.
template <class Create>
tenlay::status run_packed(KernelRuntimeContext& context, std::int64_t key, Create create, const Tensor& input,
                          Tensor& out) {
  static std::mutex mutex;
  static std::map<std::int64_t, decltype(create())> layers;
  std::unique_lock lock(mutex);
  auto layer = layers.find(key);
  if (layer == layers.end()) {
    auto created = create();
    TENLAY_TRY(created.status());
    layer = layers.emplace(key, std::move(created)).first;
  }
  lock.unlock();
  return tenlay::run_in_executorch(context, *layer->second, input, out);
}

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

Tensor& conv2d_s8_out(KernelRuntimeContext& context, const Tensor& input, const Tensor& weights,
                      const std::optional<Tensor>& bias, const Tensor& scales, std::int64_t stride,
                      std::int64_t padding, std::int64_t groups, std::int64_t input_zero_point,
                      std::int64_t output_zero_point, std::int64_t key, Tensor& out) {
  const auto create = [&] {
    tenlay::conv2d_params params{{stride, stride}, {1, 1}, {padding, padding, padding, padding}, groups};
    params.input_zero_point = narrowed(input_zero_point);
    params.output_zero_point = narrowed(output_zero_point);
    return tenlay::conv2d_s8::create(*from_executorch_const(weights), *from_executorch_const(bias),
                                     tenlay::requantization::fp32(*from_executorch_const(scales)), params);
  };
  tenlay::report_to_executorch(context, run_packed(context, key, create, input, out));
  return out;
}

Tensor& linear_bf16_out(KernelRuntimeContext& context, const Tensor& input, const Tensor& weights,
                        const std::optional<Tensor>& bias, std::int64_t key, Tensor& out) {
  const auto create = [&] {
    return tenlay::linear_bf16::create(*from_executorch_const(weights), *from_executorch_const(bias));
  };
  tenlay::report_to_executorch(context, run_packed(context, key, create, input, out));
  return out;
}

}  // namespace

EXECUTORCH_LIBRARY(tenlay, "to_dim_order_copy.out", to_dim_order_copy_out);
EXECUTORCH_LIBRARY(tenlay, "conv2d_s8.out", conv2d_s8_out);
EXECUTORCH_LIBRARY(tenlay, "linear_bf16.out", linear_bf16_out);
