#include <dlfcn.h>
#include <dnnl.hpp>

#include <cstring>
#include <stdexcept>
#include <unordered_map>

#include "bench/peers.hpp"

namespace bench {
namespace {

using dnnl::memory;
using type = memory::data_type;
using tag = memory::format_tag;
using arguments = std::unordered_map<int, memory>;

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

memory::dims list(const tenlay::dims& numbers) { return {numbers.begin(), numbers.end()}; }

memory wrap(const memory::desc& layout, const void* data) { return {layout, engine(), const_cast<void*>(data)}; }

template <class T>
memory vector_of(type element, const std::vector<T>& values) {
  memory copy({{static_cast<memory::dim>(values.size())}, element, tag::a}, engine());
  std::memcpy(copy.get_data_handle(), values.data(), values.size() * sizeof(T));
  return copy;
}

memory reordered(memory from, const memory::desc& layout) {
  memory to(layout, engine());
  dnnl::stream stream(engine());
  dnnl::reorder(from, to).execute(stream, from, to);
  stream.wait();
  return to;
}

/// Through the C interface, which unlike the C++ one allocates nothing for each call.
prepared runner(const dnnl::primitive_desc_base& chosen, arguments given) {
  given[DNNL_ARG_SCRATCHPAD] = memory(chosen.scratchpad_desc(), engine());
  std::vector<dnnl_exec_arg_t> handles;
  for (const auto& [key, value] : given) handles.push_back({key, value.get()});
  const auto run = [primitive = dnnl::primitive(chosen.get()), stream = dnnl::stream(engine()), given, handles] {
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(primitive.get(), stream.get(), static_cast<int>(handles.size()), handles.data()),
        "oneDNN failed to run");
  };
  return {run, chosen.impl_info_str()};
}

dnnl::primitive_attr own_scratchpad() {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

/// oneDNN's fast reorders take 1 and 4 bytes. Other widths become an extra axis of those.
memory::desc as_reorderable(const tenlay::any_const_view& tensor) {
  const tenlay::index_t bytes = tenlay::size_of(tensor.dtype());
  const memory::dim parts = bytes < 4 ? bytes : bytes / 4;
  memory::dims sizes = list(tensor.sizes());
  memory::dims strides = list(tensor.strides());
  if (parts > 1) {
    for (memory::dim& stride : strides) stride *= parts;
    sizes.push_back(parts);
    strides.push_back(1);
  }
  return {sizes, bytes < 4 ? type::s8 : type::f32, strides};
}

dnnl::cpu_isa peer_limit(tenlay::isa limit) {
  if (limit < tenlay::isa::avx2) return dnnl::cpu_isa::sse41;
  if (limit == tenlay::isa::avx2) return dnnl::cpu_isa::avx2;
  if (limit == tenlay::isa::avx_vnni) return dnnl::cpu_isa::avx2_vnni;
  if (limit == tenlay::isa::avx512) return dnnl::cpu_isa::avx512_core;
  if (limit == tenlay::isa::avx512_vnni) return dnnl::cpu_isa::avx512_core_vnni;
  return dnnl::cpu_isa::avx512_core_bf16;
}

memory::dims grouped_sizes(const tenlay::any_const_view& weights, memory::dim groups) {
  memory::dims sizes = list(weights.sizes());
  sizes[0] /= groups;
  if (groups > 1) sizes.insert(sizes.begin(), groups);
  return sizes;
}

prepared channels_last_conv(const conv_operands& conv, const memory& input, const memory& output) {
  const tenlay::conv2d_params& params = conv.params;
  const memory::dim outputs = conv.weights.size(0);
  const bool grouped = params.groups > 1;
  const memory::dims weight_sizes = grouped_sizes(conv.weights, params.groups);

  const std::vector<float> scales(conv.scales, conv.scales + outputs);
  std::vector<float> real_bias = scales;
  for (std::size_t c = 0; c < real_bias.size(); ++c) real_bias[c] *= static_cast<float>(conv.bias[c]);
  const memory bias = vector_of(type::f32, real_bias);

  dnnl::primitive_attr attributes = own_scratchpad();
  attributes.set_scales_mask(DNNL_ARG_WEIGHTS, grouped ? 3 : 1);
  attributes.set_zero_points_mask(DNNL_ARG_SRC, 0);
  attributes.set_zero_points_mask(DNNL_ARG_DST, 0);
  const dnnl::convolution_forward::primitive_desc chosen(
      engine(), dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct, input.get_desc(),
      {weight_sizes, type::s8, tag::any}, bias.get_desc(), output.get_desc(),
      {params.stride.height, params.stride.width}, {params.dilation.height - 1, params.dilation.width - 1},
      {params.padding.top, params.padding.left}, {params.padding.bottom, params.padding.right}, attributes, true);
  if (!chosen) return {};

  const memory weights = wrap({weight_sizes, type::s8, grouped ? tag::gohwi : tag::ohwi}, conv.weights.data());
  const std::int32_t input_zero_point =
      params.input_zero_point + (input.get_desc().get_data_type() == type::u8 ? 128 : 0);
  return runner(
      chosen,
      {{DNNL_ARG_SRC, input},
       {DNNL_ARG_WEIGHTS, reordered(weights, chosen.weights_desc())},
       {DNNL_ARG_BIAS, bias},
       {DNNL_ARG_DST, output},
       {DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS, vector_of(type::f32, scales)},
       {DNNL_ARG_ATTR_ZERO_POINTS | DNNL_ARG_SRC, vector_of(type::s32, std::vector{input_zero_point})},
       {DNNL_ARG_ATTR_ZERO_POINTS | DNNL_ARG_DST, vector_of(type::s32, std::vector{params.output_zero_point})}});
}

prepared reorder(const memory& from, const memory& to) {
  return runner(dnnl::reorder::primitive_desc(from, to, own_scratchpad()), {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
}

}  // namespace

std::string set_up_peers(tenlay::isa limit) {
  // oneDNN has no call of its own for this, and the OpenMP runtime to tell is the one that it loaded.
  void* const set_threads = dlsym(RTLD_DEFAULT, "omp_set_num_threads");
  if (set_threads != nullptr) {
    reinterpret_cast<void (*)(int)>(set_threads)(1);
  } else if (dnnl::version()->cpu_runtime != DNNL_RUNTIME_SEQ) {
    throw std::runtime_error("cannot hold this oneDNN to one thread: use its OpenMP or its sequential build");
  }
  if (limit != tenlay::isa::best) dnnl::set_max_cpu_isa(peer_limit(limit));
  const dnnl::version_t& version = *dnnl::version();
  return "oneDNN " + std::to_string(version.major) + "." + std::to_string(version.minor) + "." +
         std::to_string(version.patch);
}

prepared onednn_reorder(const tenlay::any_const_view& source, const tenlay::any_view& destination) {
  if (source.rank() >= DNNL_MAX_NDIMS) return {};
  return reorder(wrap(as_reorderable(source), source.data()), wrap(as_reorderable(destination), destination.data()));
}

prepared onednn_conv(const conv_operands& conv, bool unsigned_input) {
  const type element = unsigned_input ? type::u8 : type::s8;
  const memory::desc input_layout(list(conv.input.sizes()), element, list(conv.input.strides()));
  memory input = wrap(input_layout, conv.input.data());
  if (unsigned_input) {
    input = memory(input_layout, engine());
    const auto* const from = static_cast<const std::uint8_t*>(conv.input.data());
    auto* const to = static_cast<std::uint8_t*>(input.get_data_handle());
    for (tenlay::index_t i = 0; i < conv.input.element_count(); ++i) to[i] = from[i] ^ 0x80U;
  }
  const memory output = wrap({list(conv.output.sizes()), type::s8, list(conv.output.strides())}, conv.output.data());
  if (conv.input.stride(1) == 1 && conv.output.stride(1) == 1) return channels_last_conv(conv, input, output);

  const memory inner_input({list(conv.input.sizes()), element, tag::nhwc}, engine());
  const memory inner_output({list(conv.output.sizes()), type::s8, tag::nhwc}, engine());
  const prepared middle = channels_last_conv(conv, inner_input, inner_output);
  if (!middle.run) return {};
  return {[before = reorder(input, inner_input), middle, after = reorder(inner_output, output)] {
            before.run();
            middle.run();
            after.run();
          },
          middle.implementation};
}

prepared onednn_float_conv(const tenlay::any_const_view& input, const tenlay::any_const_view& weights,
                           const float* bias, const tenlay::conv2d_params& params, const tenlay::any_view& output) {
  const bool is_planar = output.stride(1) != 1;
  const auto given = [](const tenlay::any_const_view& side) {
    return wrap({list(side.sizes()), type::f32, list(side.strides())}, side.data());
  };
  const auto wanted = [&](const tenlay::any_const_view& side) {
    return memory::desc(list(side.sizes()), type::f32, is_planar ? tag::any : tag::nhwc);
  };
  const memory::dims sizes = grouped_sizes(weights, params.groups);
  const memory offsets = wrap({{weights.size(0)}, type::f32, tag::a}, bias);
  dnnl::post_ops relu;
  relu.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
  dnnl::primitive_attr attributes = own_scratchpad();
  attributes.set_post_ops(relu);
  const dnnl::convolution_forward::primitive_desc chosen(
      engine(), dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_auto, wanted(input),
      {sizes, type::f32, tag::any}, offsets.get_desc(), wanted(output), {params.stride.height, params.stride.width},
      {params.dilation.height - 1, params.dilation.width - 1}, {params.padding.top, params.padding.left},
      {params.padding.bottom, params.padding.right}, attributes);

  std::vector<prepared> steps;
  const auto inner = [&](const tenlay::any_const_view& side, const memory::desc& layout) {
    return is_planar && given(side).get_desc() != layout ? memory(layout, engine()) : wrap(layout, side.data());
  };
  const memory from = inner(input, chosen.src_desc());
  const memory to = inner(output, chosen.dst_desc());
  const memory filters = reordered(wrap({sizes, type::f32, params.groups > 1 ? tag::gohwi : tag::ohwi}, weights.data()),
                                   chosen.weights_desc());
  if (from.get_data_handle() != input.data()) steps.push_back(reorder(given(input), from));
  steps.push_back(runner(
      chosen, {{DNNL_ARG_SRC, from}, {DNNL_ARG_WEIGHTS, filters}, {DNNL_ARG_BIAS, offsets}, {DNNL_ARG_DST, to}}));
  if (to.get_data_handle() != output.data()) steps.push_back(reorder(to, given(output)));
  return {[steps] {
            for (const prepared& step : steps) step.run();
          },
          chosen.impl_info_str()};
}

prepared onednn_matmul(const tenlay::any_const_view& a, const tenlay::any_const_view& b, const tenlay::any_view& c,
                       std::size_t copies, bool widened) {
  const bool native =
      !widened && tenlay::cpu_has(tenlay::isa::avx512_bf16) && tenlay::isa_limit() >= tenlay::isa::avx512_bf16;
  const type element = native ? type::bf16 : type::f32;
  const auto converted = [](const tenlay::any_const_view& matrix, const memory::desc& layout) {
    return reordered(wrap({list(matrix.sizes()), type::bf16, tag::ab}, matrix.data()), layout);
  };
  const memory output = wrap({list(c.sizes()), type::f32, tag::ab}, c.data());
  const dnnl::matmul::primitive_desc chosen(engine(), {list(a.sizes()), element, tag::ab},
                                            {list(b.sizes()), element, tag::any}, output.get_desc(), own_scratchpad());
  std::vector<memory> weights(copies);
  for (memory& copy : weights) copy = converted(b, chosen.weights_desc());
  const memory current = wrap(chosen.weights_desc(), weights.front().get_data_handle());
  prepared matmul = runner(
      chosen, {{DNNL_ARG_SRC, converted(a, chosen.src_desc())}, {DNNL_ARG_WEIGHTS, current}, {DNNL_ARG_DST, output}});
  matmul.run = [weights, current, run = matmul.run, next = std::size_t{0}]() mutable {
    if (weights.size() > 1) current.set_data_handle(weights[next++ % weights.size()].get_data_handle());
    run();
  };
  matmul.implementation += native ? "(bf16)" : "(fp32)";
  return matmul;
}

}  // namespace bench
