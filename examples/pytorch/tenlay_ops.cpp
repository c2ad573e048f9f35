// A Python module with the operators that the examples need. Tensors are DLPack capsules, borrowed for the call.
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <tenlay/interop/dlpack.hpp>
#include <tenlay/interop/openmp.hpp>
#include <tenlay/ops.hpp>

#include <array>
#include <optional>

#include "examples/pytorch/classifier.hpp"
#include "support/isa_limit.hpp"
#include "support/must.hpp"

namespace {

namespace nb = nanobind;
namespace net = tenlay::net;
using support::classifier;
using support::must;
using tenlay::index_t;
using tensor = const nb::capsule&;
using optional_tensor = const std::optional<nb::capsule>&;
using pair = std::array<index_t, 2>;
using triple = std::array<float, 3>;

tenlay::any_view view_of(tensor capsule) {
  return must(tenlay::from_dlpack(*static_cast<const DLManagedTensor*>(capsule.data("dltensor"))));
}

tenlay::any_const_view bias_of(optional_tensor capsule) { return capsule ? view_of(*capsule) : tenlay::no_bias; }

tenlay::size2d size_of(pair sides) { return {sides[0], sides[1]}; }
tenlay::padding2d padding_of(pair sides) { return {sides[0], sides[1], sides[0], sides[1]}; }

template <class Linear>
nb::class_<Linear> bind_linear(nb::module_& module, const char* name) {
  return nb::class_<Linear>(module, name)
      .def_prop_ro("kernel_name", &Linear::kernel_name)
      .def("run", [](const Linear& linear, tensor input, tensor output, int threads) {
        must(linear.run(view_of(input), view_of(output), tenlay::openmp_pool(threads)));
      });
}

tenlay::linear_8da4w quantized_to_int4(tensor source, optional_tensor bias, index_t group) {
  const tenlay::any_view weights = view_of(source);
  if (weights.rank() != 2 || group < 1 || weights.size(1) % group != 0)
    throw std::runtime_error("the weights must be a matrix whose rows are whole groups");
  auto nibbles = must(tenlay::any_tensor::create(tenlay::dtype::u8, {weights.size(0), weights.size(1) / 2}, {0, 1}));
  auto scales =
      must(tenlay::any_tensor::create(tenlay::dtype::bf16, {weights.size(0), weights.size(1) / group}, {0, 1}));
  must(
      tenlay::quantize_weights_int4(weights, nibbles, scales, tenlay::int4_method::least_error, tenlay::openmp_pool()));
  return must(tenlay::linear_8da4w::create(tenlay::quantized_matrix{nibbles, scales}, bias_of(bias),
                                           {tenlay::no_clamp, tenlay::input_scales::by_group}));
}

void bind_network(nb::module_& module) {
  nb::class_<classifier>(module, "Int8Network")
      .def("__init__",
           [](classifier* self, pair size, triple mean, triple scale, std::int32_t zero_point) {
             new (self) classifier({1, 3, size[0], size[1]},
                                   {{mean[0], mean[1], mean[2]}, {scale[0], scale[1], scale[2]}, false, zero_point});
           })
      .def("conv",
           [](classifier& self, int input, tensor weights, tensor bias, tensor scales, pair stride, pair dilation,
              pair padding, index_t groups, std::array<std::int32_t, 2> zero_points) {
             const tenlay::conv2d_params params{size_of(stride), size_of(dilation), padding_of(padding),
                                                groups,          zero_points[0],    zero_points[1]};
             const auto scaling = tenlay::requantization::fp32(self.keep(view_of(scales)));
             return self.add(net::conv(self.keep(view_of(weights)), self.keep(view_of(bias)), scaling, params), input);
           })
      .def("max_pool",
           [](classifier& self, int input, pair kernel, pair stride, pair padding) {
             return self.add(net::max_pool({size_of(kernel), size_of(stride), padding_of(padding)}), input);
           })
      .def("add",
           [](classifier& self, int a, int b, std::array<double, 3> scales, std::array<std::int32_t, 3> zero_points) {
             return self.add(net::add({scales[0], zero_points[0], scales[1], zero_points[1], scales[2], zero_points[2],
                                       tenlay::rounding::fp32}),
                             a, b);
           })
      .def("global_avg_pool", [](classifier& self, int input) { return self.add(net::global_avg_pool(), input); })
      .def("dequantize",
           [](classifier& self, int input, float scale, std::int32_t zero_point) {
             return self.add(net::dequantize{tenlay::quantization::per_tensor(scale, zero_point)}, input);
           })
      .def("classifier",
           [](classifier& self, int input, tensor weights, tensor scales, tensor bias) {
             return self.finish(input,
                                {self.keep(view_of(weights)), self.keep(view_of(scales)), self.keep(view_of(bias))});
           })
      .def("run", [](classifier& self, tensor pixels, tensor scores, int threads) {
        using rows = tenlay::view<const std::uint8_t, tenlay::dextents<3>, tenlay::contiguous<3>>;
        const rows image = must(view_of(pixels).as<rows>(), "pixels");
        const tenlay::camera_frame frame{image.data(), image.size(0), image.size(1), image.size(2), image.stride(0)};
        const tenlay::any_view output = view_of(scores);
        must(tenlay::view_copy(self.run(frame, tenlay::openmp_pool(threads)), output.sizes(), output), "scores");
      });
}

}  // namespace

NB_MODULE(tenlay_ops, module) {  // NOLINT(performance-unnecessary-value-param): the macro's own parameter.
  module.def("set_isa_limit", support::limit_isa_to);
  module.def("quantize_to_int8", [](tensor source, tensor values, tensor scales) {
    must(tenlay::quantize_weights_int8(view_of(source), view_of(values), view_of(scales), tenlay::openmp_pool()));
  });
  module.def("quantize_to_int4", [](tensor source, tensor values, tensor scales, tensor importance) {
    must(tenlay::quantize_weights_int4(view_of(source), view_of(values), view_of(scales), view_of(importance),
                                       tenlay::openmp_pool()));
  });
  bind_linear<tenlay::linear_bf16>(module, "LinearBf16")
      .def_static(
          "create",
          [](tensor weights, optional_tensor bias) {
            return must(tenlay::linear_bf16::create(view_of(weights), bias_of(bias)));
          },
          nb::arg("weights"), nb::arg("bias").none());
  bind_linear<tenlay::linear_8da4w>(module, "Linear8da4w")
      .def_static("quantize", quantized_to_int4, nb::arg("weights"), nb::arg("bias").none(), nb::arg("group"));
  bind_network(module);
}
