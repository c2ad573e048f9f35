#include "bench/lab/embed/convolutions.hpp"

#include <tenlay/engine/small_conv/dense.hpp>
#include <tenlay/engine/small_conv/pack.hpp>
#include <tenlay/net/layers/conv.hpp>
#include <tenlay/net/layers/linear.hpp>
#include <tenlay/net/layers/matmul.hpp>
#include <tenlay/net/layers/transposed_conv.hpp>

#include <algorithm>

#include "support/must.hpp"

namespace lab {
namespace {

namespace net = tenlay::net;
using namespace tenlay::detail;
using support::must;
using tenlay::any_const_view;
using tenlay::any_view;
using tenlay::index_t;

/// A streamed plan is after RAM, and a band has few pixels.
constexpr index_t small_band_budget = 3072;

/// One plain convolution of those that a layer comes to.
struct conv_part {
  conv_state state;
  any_const_view input;
  any_view output;
};

template <class Layer>
conv_state checked_state(const Layer& layer, const any_const_view& weights, const tenlay::conv2d_params& params) {
  return must(check_conv_weights(weights, layer.bias,
                                 {layer.scaling.rule(), layer.scaling.factors(), layer.scaling.shifts()}, params,
                                 weights_home::in_place));
}

std::vector<conv_part> parts_of(const net::layer& layer, const any_const_view& input, const any_view& output) {
  std::vector<conv_part> parts;
  if (output.element_count() == 0) return parts;
  if (const auto* const plain = layer.as<net::conv>())
    parts.push_back({checked_state(*plain, plain->weights, plain->params), input, output});
  if (const auto* const linear = layer.as<net::linear>()) {
    const conv_state state = checked_state(*linear, as_rank_four(linear->weights), as_conv(linear->params));
    const loop_nest<2> rows = row_loops(input, output);
    for (index_t turn = 0; turn < rows.turns(2); ++turn)
      parts.push_back({state, as_images(input, rows, 0, turn), as_images(output, rows, 1, turn)});
  }
  if (const auto* const transposed = layer.as<net::transposed_conv>()) {
    const conv_state whole = checked_state(*transposed, transposed->weights, transposed->params.conv);
    for_each_phase_state(whole, [&](const conv_phase& phase, conv_state& own, index_t /*offset*/) {
      const any_view outputs = outputs_of(whole.packed.sliding, phase, output);
      if (outputs.data() == nullptr) return;
      own.packed.sliding = padded_window(phase, input.sizes(), outputs.sizes());
      parts.push_back({own, input, outputs});
    });
  }
  // This machine's kernels merge narrow groups, and a board's do not.
  for (conv_part& part : parts) static_cast<conv_shape&>(part.state.packed) = as_given(part.state.packed);
  return parts;
}

std::int64_t value_of(const tenlay::result<std::size_t>& bytes) { return static_cast<std::int64_t>(must(bytes)); }

/// Its second input is packed as it runs.
std::int64_t matmul_scratch_bytes(const net::call& with, bool widens) {
  const any_const_view a = with.input(0);
  const any_view output = with.output();
  if (output.element_count() == 0) return 0;
  const conv_shape shape =
      shape_of_conv({output.size(output.rank() - 1), a.size(a.rank() - 1), 1, 1}, {}, weights_home::in_place);
  return value_of(with_alignment_room(small_worker_bytes(shape, {1, a.size(a.rank() - 2)}, widens)));
}

std::string filters_source(definitions& out, const conv_state& state) {
  const conv_shape& shape = state.packed;
  const index_t count = shape.group_outputs;
  const auto banks = static_cast<std::size_t>(ceil_div(count, bank_channels));
  std::vector<std::byte> memory(static_cast<std::size_t>(filter_bytes(shape, count).value()));
  std::string weights;
  std::vector<std::string> factors;
  std::vector<std::string> biases;
  bool has_wide = false;
  small_filters filters{};
  for (index_t group = 0; group < shape.groups; ++group) {
    filters = pack_filters(state, group * count, count, memory.data());
    weights.append(reinterpret_cast<const char*>(filters.weights), memory.size() - banks * bank_constant_bytes);
    for (std::size_t i = 0; i < banks; ++i) {
      factors.push_back(out.source_of(filters.factors[i]));
      has_wide = has_wide || filters.factors[i].form == bank_form::wide;
    }
    for (std::size_t i = 0; i < banks * bank_channels; ++i) biases.push_back(out.source_of(filters.biases[i]));
  }
  const code weights_name = out.define_bytes("weights", weights);
  const code factors_name =
      out.define("tenlay::detail::bank_factors", "factors", "{\n    " + joined(factors, ",\n    ") + "}",
                 factors.size() * sizeof(bank_factors));
  const code biases_name =
      has_wide ? out.define("std::int32_t", "biases", "{" + joined(biases) + "}", 4 * biases.size()) : code{"nullptr"};
  return out.braced(count, weights_name, filters.pitch, factors_name, biases_name, filters.weight_zero_point,
                    filters.scaling);
}

/// @param start What the offset counts from.
code images_source(definitions& out, const any_const_view& images, const void* start, const code& constant) {
  const image<const std::int8_t> first = image_of<const std::int8_t>(images, 0);
  return {out.braced(constant, first.data == nullptr ? 0 : first.data - static_cast<const std::int8_t*>(start),
                     images.size(0) == 1 ? 0 : images.stride(0), first.height, first.width, first.channel_stride,
                     first.row_stride, first.column_stride)};
}

}  // namespace

bool is_convolution(const net::layer& layer) {
  return layer.as<net::conv>() != nullptr || layer.as<net::linear>() != nullptr ||
         layer.as<net::transposed_conv>() != nullptr;
}

std::int64_t board_scratch_bytes(const net::layer& layer, const net::call& with, bool widens) {
  if (layer.as<net::matmul>() != nullptr) return matmul_scratch_bytes(with, widens);
  checked most = 0;
  for (const conv_part& part : parts_of(layer, with.input(), with.output())) {
    const conv_shape& shape = part.state.packed;
    const bool gathers = gathers_windows(shape.sliding, image_of<const std::int8_t>(part.input, 0));
    const index_t budget = with.is_band() ? small_band_budget : small_scratch_budget;
    most = larger(most, small_work_bytes(shape, {part.output.size(2), part.output.size(3)}, widens, gathers, budget));
  }
  return most.overflowed() ? INT64_MAX : most.value();
}

std::string define_convolution(definitions& out, const net::layer& layer, const net::call& with, const std::byte* arena,
                               const code& constant, bool in_bands) {
  const std::vector<conv_part> parts = parts_of(layer, with.input(), with.output());
  const void* const input_start = constant.text == "nullptr" ? arena : with.input().data();
  const tenlay::scratch memory = with.memory();
  code next{"nullptr"};
  code filters;
  for (const conv_part& part : parts) {
    const conv_shape& shape = part.state.packed;
    if (&part == parts.data() || layer.as<net::linear>() == nullptr) filters = {filters_source(out, part.state)};
    const std::string fields = out.braced(
        shape.sliding, filters, shape.groups, shape.depthwise ? depth_multiplier(shape) : shape.group_inputs,
        part.state.input_zero_point, part.output.size(0), images_source(out, part.input, input_start, constant),
        images_source(out, part.output, arena, {"nullptr"}), static_cast<const std::byte*>(memory.data) - arena,
        memory.size, next);
    next = {"&" + out.define("tenlay::detail::embedded_conv", "conv", fields).text};
  }
  const std::string kind = !parts.empty() && parts[0].state.packed.depthwise ? "depthwise" : "dense";
  return std::string("tenlay::detail::run_embedded_") + (in_bands ? "band" : "conv") +
         "<tenlay::detail::conv_kind::" + kind + ">, " + next.text;
}

}  // namespace lab
