// A file that uses one operator, chosen by a macro. compile_cost.sh gives it the header that is named beside that.
#ifdef HEADER
#include HEADER
#else
#include <tenlay/ops/copy.hpp>
#endif
#include <tenlay/layout.hpp>

using namespace tenlay;

status use([[maybe_unused]] const any_const_view& input, [[maybe_unused]] const any_const_view& weights,
           [[maybe_unused]] const any_const_view& scales, [[maybe_unused]] const any_view& output) {
#if defined(USE_convert)  // ops/convert
  return convert(input, output);
#elif defined(USE_quantize)       // ops/quantize
  return quantize(input, quantization::per_channel(1, scales), output);
#elif defined(USE_conv2d_s8)      // ops/conv2d_s8
  return conv2d_s8::create(weights, no_bias, requantization::fp32(scales), {})->run(input, output);
#elif defined(USE_conv2d_f32)     // ops/conv_f32
  return conv2d_f32::create(weights)->run(input, output);
#elif defined(USE_max_pool2d_s8)  // ops/pool2d_s8
  return max_pool2d_s8::create({{2, 2}})->run(input, output);
#elif defined(USE_add_s8)         // ops/add_s8
  return add_s8::create({})->run(input, weights, output);
#elif defined(USE_softmax_s8)     // ops/softmax_s8
  return softmax_s8::create({})->run(input, output);
#elif defined(USE_linear_bf16)    // ops/linear_bf16
  return linear_bf16::create(weights)->run(input, output);
#elif defined(USE_gemm)           // ops/gemm
  return gemm(input, weights, output);
#elif defined(USE_linear_8da4w)   // ops/dynamic_linear
  return linear_8da4w::create(weights, scales)->run(input, output);
#elif defined(USE_network_plan)   // plan
  return plan::network_plan<>(static_cast<const plan::node*>(input.data()), 100).status();
#elif defined(USE_read_bundle)    // io
  return read_bundle(input.data(), 100).status();
#else                             // (USE_copy)  // ops/copy
  return copy(input, output);
#endif
}
