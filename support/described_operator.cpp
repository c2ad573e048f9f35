#include "support/described_operator.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <stdexcept>

namespace support {

const char* const operator_settings = R"(Each operator takes input=SIZES [dtype=i8] [order=AXES], and:

  view         output=SIZES
  permute      axes=AXES
  flip         axes=AXES
  slice        sizes=SIZES steps=STEPS
  pad          before=SIZES after=SIZES [mode=constant|reflect|symmetric|edge]
  concatenate  other=SIZES axis=AXIS
  conv         weights=SIZES [stride=1] [dilation=1] [padding=0] [groups=1] [transposed=no] [output_padding=0]
  linear       weights=SIZES
  matmul       other=SIZES
  max_pool     kernel=H,W [stride=KERNEL] [padding=0] [ceil_mode=no] [dilation=1]
  avg_pool     kernel=H,W [stride=KERNEL] [padding=0] [ceil_mode=no] [count_padding=no] [divisor=0]
  resize       output=H,W [mode=nearest|bilinear] [sampling=centers|origins|corners]
  activation   function=logistic|tanh|hard_swish|hard_sigmoid|leaky_relu|elu|silu|gelu|exp|log|sqrt and so on
  clamp, table
  requantize, cast                   to=DTYPE
  softmax, log_softmax, layer_norm   [axis=LAST]
  sum, mean, max, min, arg_max, arg_min                    axes=AXES [keep_axes=yes]
  add, sub, mul, div, minimum, maximum, squared_difference, prelu    other=SIZES [other_order=AXES]

conv and linear also take weight_dtype, bias_dtype, output_dtype, weight_bits=8|4|2, weight_scales=tensor|channel,
block=SIZE, dynamic=yes and variable_weights=yes. enable_bf16=yes turns on XNNPACK's switch.)";

namespace {

using namespace tenlay;
using reader = std::function<any_spec(settings& given, const tensor_spec& input)>;

template <class Spec>
Spec read_weighted(settings& given, const tensor_spec& input, int channel_axis) {
  tensor_spec weights(given.list("weights"),
                      given.type("weight_dtype", input.type == dtype::i16 ? dtype::i8 : input.type));
  const std::string_view bits = given.choice("weight_bits", {"8", "4", "2"});
  if (bits != "8") weights = weights.with_packed_bits(bits[0] - '0');
  if (given.choice("weight_scales", {"tensor", "channel"}) == "channel")
    weights = weights.with_channel_scales(channel_axis);
  if (given.has("block")) weights = weights.with_block_scales(given.number("block", 0));

  Spec spec(given.flag("dynamic") ? input.with_dynamic_scales() : input, weights);
  spec.bias_type = given.type("bias_dtype", spec.bias_type);
  spec.output_type = given.type("output_dtype", spec.output_type);
  spec.constant_weights = !given.flag("variable_weights");
  return spec;
}

any_spec conv(settings& given, const tensor_spec& input) {
  const bool transposed = given.flag("transposed");
  auto made = read_weighted<conv_spec>(given, input, transposed ? 1 : 0);
  // A 1-D convolution has only a width.
  const auto read = [&](const char* name, index_t neutral) {
    const size2d both = given.pair(name, {neutral, neutral});
    return size2d{input.sizes.size() == 3 ? neutral : both.height, both.width};
  };
  const size2d padding = read("padding", 0);
  made = made.with_padding(padding.height, padding.width)
             .with_groups(detail::saturated<index_t>(given.number("groups", 1)));
  made.params.stride = read("stride", 1);
  made.params.dilation = read("dilation", 1);
  made.output_padding = read("output_padding", 0);
  made.transposed = transposed;
  return made;
}

template <pool_kind Kind>
any_spec pool(settings& given, const tensor_spec& input) {
  constexpr bool averages = Kind == pool_kind::average;
  const size2d kernel = given.pair("kernel");
  const size2d padding = given.pair("padding", {0, 0});
  pool_spec made = pool_spec(Kind, input, kernel, given.pair("stride", kernel))
                       .with_padding(padding.height, padding.width, averages && given.flag("count_padding"));
  made.params.ceil_mode = given.flag("ceil_mode");
  if (averages) {
    made.divisor = given.number("divisor", 0);
  } else {
    made.dilation = given.pair("dilation", {1, 1});
  }
  return made;
}

any_spec resize(settings& given, const tensor_spec& input) {
  const auto placed = given.has("sampling") ? given.position<sampling>("sampling", {"origins", "centers", "corners"})
                                            : sampling::centers;
  return resize_spec{input, given.pair("output"), given.position<interpolation>("mode", {"nearest", "bilinear"}),
                     placed};
}

any_spec pad(settings& given, const tensor_spec& input) {
  const int mode = given.position<int>("mode", {"constant", "reflect", "symmetric", "edge"});
  return pad_spec{input, given.list("before"), given.list("after"),
                  mode == 0 ? std::nullopt : std::optional(static_cast<mirror>(mode - 1))};
}

int axis_of(settings& given, const tensor_spec& input) {
  const int rank = input.sizes.size();
  const int axis = detail::saturated<int>(given.number("axis", -1));
  return axis < 0 && axis >= -rank ? axis + rank : axis;
}

any_spec concatenate(settings& given, tensor_spec joined) {
  const int axis = given.take(detail::resolve_axis(axis_of(given, joined), joined.sizes.size()), "axis");
  if (given.ok())
    joined.sizes = given.take(detail::concatenated_sizes(joined.sizes, given.list("other"), axis), "other");
  return concatenation_spec{joined, axis};
}

any_spec function(settings& given, const tensor_spec& input) {
  given.text("function");  // It has no default.
  return unary_spec{given.position_in<activation>("function", activation_names), input};
}

reader unary(unary_kind kind) {
  return [kind](settings& given, const tensor_spec& input) {
    return unary_spec{kind, input, kind >= unary_kind::requantize ? given.type("to") : input.type};
  };
}

reader binary(binary_kind kind) {
  return [kind](settings& given, const tensor_spec& input) {
    return binary_spec{
        kind, input, {given.list("other"), input.type, given.has("other_order") ? given.list("other_order") : dims()}};
  };
}

reader reduce(reduction kind) {
  return [kind](settings& given, const tensor_spec& input) {
    return reduce_spec{kind, input, given.list("axes"), given.choice("keep_axes", {"yes", "no"}) == "yes"};
  };
}

reader softmax(bool logarithmic) {
  return [=](settings& given, const tensor_spec& input) {
    return softmax_spec{input, axis_of(given, input), logarithmic};
  };
}

template <class Spec>
reader with_list(const char* name) {
  return [name](settings& given, const tensor_spec& input) { return Spec{input, given.list(name)}; };
}

}  // namespace

any_spec described_operator(const std::string& name, settings& given) {
  static const std::map<std::string, reader> readers = {
      {"view", with_list<view_spec>("output")},
      {"permute", with_list<permute_spec>("axes")},
      {"flip", with_list<flip_spec>("axes")},
      {"slice",
       [](settings& own, const tensor_spec& x) {
         return slice_spec{x, own.list("sizes"), own.list("steps")};
       }},
      {"pad", pad},
      {"concatenate", concatenate},
      {"conv", conv},
      {"linear", [](settings& own, const tensor_spec& x) { return read_weighted<linear_spec>(own, x, 0); }},
      {"matmul",
       [](settings& own, const tensor_spec& x) {
         return matmul_spec{x, {own.list("other"), x.type}};
       }},
      {"max_pool", pool<pool_kind::maximum>},
      {"avg_pool", pool<pool_kind::average>},
      {"resize", resize},
      {"activation", function},
      {"table", unary(unary_kind::table)},
      {"clamp", unary(unary_kind::clamp)},
      {"requantize", unary(unary_kind::requantize)},
      {"cast", unary(unary_kind::cast)},
      {"softmax", softmax(false)},
      {"log_softmax", softmax(true)},
      {"layer_norm",
       [](settings& own, const tensor_spec& x) {
         return layer_norm_spec{x, axis_of(own, x)};
       }},
      {"sum", reduce(reduction::sum)},
      {"mean", reduce(reduction::mean)},
      {"max", reduce(reduction::maximum)},
      {"min", reduce(reduction::minimum)},
      {"arg_max", reduce(reduction::arg_max)},
      {"arg_min", reduce(reduction::arg_min)},
      {"add", binary(binary_kind::add)},
      {"sub", binary(binary_kind::sub)},
      {"mul", binary(binary_kind::mul)},
      {"div", binary(binary_kind::div)},
      {"minimum", binary(binary_kind::minimum)},
      {"maximum", binary(binary_kind::maximum)},
      {"squared_difference", binary(binary_kind::squared_difference)},
      {"prelu", binary(binary_kind::prelu)},
  };
  const auto found = readers.find(name);
  if (found == readers.end()) throw std::runtime_error("unknown operator '" + name + "'; --help lists them");
  any_spec spec = found->second(
      given, {given.list("input"), given.type("dtype", dtype::i8), given.has("order") ? given.list("order") : dims()});
  if (!given.ok()) throw std::runtime_error(given.refusal());
  return spec;
}

target configured(target toolchain, settings& given) {
  const bool enable_bf16 = given.flag("enable_bf16");
  if (auto* const switches = std::get_if<xnnpack::options>(&toolchain.settings)) switches->enable_bf16 = enable_bf16;
  return toolchain;
}

}  // namespace support
