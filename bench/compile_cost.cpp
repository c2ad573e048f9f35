// A file that uses one operator, chosen by a macro. compile_cost.sh measures what each costs.
#include <tenlay/tenlay.hpp>

using namespace tenlay;

status use([[maybe_unused]] const any_const_view& input, [[maybe_unused]] const any_const_view& weights,
           [[maybe_unused]] const any_const_view& scales, [[maybe_unused]] const any_view& output) {
#if defined(USE_convert)
  return convert(input, output);
#elif defined(USE_quantize)
  return quantize(input, quantization::per_channel(1, scales), output);
#elif defined(USE_conv2d_s8)
  return conv2d_s8::create(weights, no_bias, requantization::fp32(scales), {})->run(input, output);
#elif defined(USE_max_pool2d_s8)
  return max_pool2d_s8::create({{2, 2}})->run(input, output);
#elif defined(USE_add_s8)
  return add_s8::create({})->run(input, weights, output);
#elif defined(USE_softmax_s8)
  return softmax_s8::create({})->run(input, output);
#elif defined(USE_linear_bf16)
  return linear_bf16::create(weights)->run(input, output);
#elif defined(USE_gemm)
  return gemm(input, weights, output);
#elif defined(USE_linear_8da4w)
  return linear_8da4w::create(weights, scales)->run(input, output);
#elif defined(USE_network_plan)
  return plan::network_plan<>(static_cast<const plan::node*>(input.data()), 100).status();
#elif defined(USE_read_bundle)
  return read_bundle(input.data(), 100).status();
#else  // USE_copy
  return copy(input, output);
#endif
}
