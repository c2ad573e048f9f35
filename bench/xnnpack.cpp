// Debian 12's XNNPACK, of 2022. Later ones have other names for these calls.
#include <cpuinfo.h>
#include <xnnpack.h>

#include <cstring>
#include <memory>
#include <stdexcept>

#include "bench/peers.hpp"

namespace bench {
namespace {

void check(xnn_status status) {
  if (status != xnn_status_success) throw std::runtime_error("XNNPACK failed with status " + std::to_string(status));
}

/// XNNPACK has no cap of its own, but chooses from what cpuinfo reports.
void initialize() {
  if (!cpuinfo_initialize()) throw std::runtime_error("cpuinfo cannot read this CPU");
#if TENLAY_X86
  if (tenlay::isa_limit() < tenlay::isa::avx512) cpuinfo_isa.avx512f = false;
  if (tenlay::isa_limit() < tenlay::isa::avx2) cpuinfo_isa.avx2 = cpuinfo_isa.avx = cpuinfo_isa.xop = false;
#endif
  check(xnn_initialize(nullptr));
}

}  // namespace

prepared xnnpack_conv(const conv_operands& conv) {
  initialize();
  const auto u32 = [](tenlay::index_t value) { return static_cast<std::uint32_t>(value); };
  const auto i8 = [](std::int32_t value) { return static_cast<std::int8_t>(value); };
  const tenlay::conv2d_params& params = conv.params;
  const tenlay::any_const_view& weights = conv.weights;
  xnn_operator_t created = nullptr;
  const xnn_status status = xnn_create_convolution2d_nhwc_qc8(
      u32(params.padding.top), u32(params.padding.right), u32(params.padding.bottom), u32(params.padding.left),
      u32(weights.size(2)), u32(weights.size(3)), u32(params.stride.height), u32(params.stride.width),
      u32(params.dilation.height), u32(params.dilation.width), u32(params.groups), u32(weights.size(1)),
      u32(weights.size(0) / params.groups), u32(conv.input.size(1)), u32(weights.size(0)), i8(params.input_zero_point),
      1, conv.scales, static_cast<const std::int8_t*>(weights.data()), conv.bias, i8(params.output_zero_point), 1,
      i8(params.clamp.low), i8(params.clamp.high), 0, &created);
  if (status == xnn_status_unsupported_parameter) return {};
  check(status);
  const std::shared_ptr<xnn_operator> convolution(created, xnn_delete_operator);

  const auto count = static_cast<std::size_t>(conv.input.element_count());
  const auto input = std::make_shared<array<std::int8_t>>(count + XNN_EXTRA_BYTES);
  std::memcpy(input->data(), conv.input.data(), count);
  check(xnn_setup_convolution2d_nhwc_qc8(created, u32(conv.input.size(0)), u32(conv.input.size(2)),
                                         u32(conv.input.size(3)), input->data(),
                                         static_cast<std::int8_t*>(conv.output.data()), nullptr));
  return {[convolution, input] { check(xnn_run_operator(convolution.get(), nullptr)); }, "qc8"};
}

}  // namespace bench
