// Prints each target's verdict on the operator that the command line describes.
#include <tenlay/delegate.hpp>
#include <tenlay/interop/ostream.hpp>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/command_line.hpp"
#include "support/must.hpp"
#include "support/settings.hpp"

using namespace tenlay;
using support::settings;
namespace u55 = ethos_u55;

namespace {

constexpr const char* operator_notes = R"(Each operator takes input=SIZES [dtype=i8] [order=AXES], and:

  view       output=SIZES
  permute    axes=AXES
  conv       weights=SIZES [stride=1] [dilation=1] [padding=0] [groups=1] [transposed=no] [output_padding=0]
  linear     weights=SIZES
  max_pool   kernel=H,W [stride=KERNEL] [padding=0] [ceil_mode=no] [dilation=1]
  avg_pool   kernel=H,W [stride=KERNEL] [padding=0] [ceil_mode=no] [count_padding=no] [divisor=0]
  matmul     other=SIZES
  add        other=SIZES [other_order=AXES]
  sum, flip  axes=AXES
  resize     output=H,W [mode=nearest|bilinear]
  cast       to=DTYPE

conv and linear also take weight_dtype, bias_dtype, output_dtype, weight_bits=8|4|2, weight_scales=tensor|channel,
block=SIZE, dynamic=yes and variable_weights=yes. enable_bf16=yes turns on XNNPACK's switch.

example: check_delegates permute input=2,3,257,256 axes=0,2,3,1
)";

/// A label and its text for each line.
class report {
 public:
  void add(const char* label, const std::string& text) { lines_.emplace_back(label, text); }
  void add(const char* target, const verdict& answer) { add(target, to_string(answer)); }

  template <class Check>
  void add_u55_rule_sets(Check check) {
    add("ethos-u55", check(u55::rules::vela));
    add("ethos-u55:executorch_1_5", check(u55::rules::executorch_1_5));
    add("ethos-u55:axis_product", check(u55::rules::axis_product));
    add("ethos-u55:element_count", check(u55::rules::element_count));
  }

  void print() const {
    for (const auto& [label, text] : lines_) std::printf("%-25s %s\n", label, text.c_str());
  }

 private:
  std::vector<std::pair<const char*, std::string>> lines_;
};

struct request {
  settings& given;
  tensor_spec input;
  xnnpack::options switches;
};

std::string listed(const dims& numbers) {
  std::string text;
  for (const std::int64_t number : numbers) text += (text.empty() ? "" : ",") + std::to_string(number);
  return text;
}

void on_view(const request& op, report& out) {
  const dims output = op.given.list("output");
  out.add_u55_rule_sets([&](u55::rules set) { return u55::check_view(op.input, output, set); });
  out.add("ethos-u85", ethos_u85::check_view(op.input, output));
  out.add("tosa-8k", tosa_8k::check_view(op.input, output));
  out.add("xnnpack", xnnpack::check_view(op.input, output, op.switches));
}

/// The plans are for a contiguous input, so they are made for the sizes as they lie in memory.
void add_ways_round(const tensor_spec& input, const dims& logical_axes, report& out) {
  const dims stored = detail::order_of(input);
  const dims sizes = detail::gathered(input.sizes, stored);
  const dims axes = detail::gathered(detail::inverted(stored), logical_axes);
  const merge_plan merged = u55::plan_merge(sizes, axes, input.type);
  if (merged.answer.accepted())
    out.add("ethos-u55:merge", "view as " + listed(merged.sizes) + " and permute by " + listed(merged.permutation));
  const split_plan pieces = u55::plan_split(sizes, axes, input.type);
  out.add("ethos-u55:split", std::to_string(pieces.piece_count()) + " pieces of at most " +
                                 listed(detail::gathered(pieces.piece_sizes, detail::inverted(stored))));
}

void on_permute(const request& op, report& out) {
  const dims axes = op.given.list("axes");
  out.add_u55_rule_sets([&](u55::rules set) { return u55::check_permute(op.input, axes, set); });
  if (u55::check_permute(op.input, axes).needs_rewriting()) add_ways_round(op.input, axes, out);
  out.add("ethos-u85", ethos_u85::check_permute(op.input, axes));
  out.add("tosa-8k", tosa_8k::check_permute(op.input, axes));
  out.add("cortex-m", cortex_m::check_permute(op.input, axes));
  out.add("xnnpack", xnnpack::check_permute(op.input, axes, op.switches));
}

template <class Spec>
void add_scratch(const Spec& spec, report& out) {
  using cortex_m::extension;
  if (!cortex_m::scratch_for(spec, extension::scalar).answer.accepted()) return;
  const auto bytes = [&](extension core) { return std::to_string(cortex_m::scratch_for(spec, core).bytes); };
  out.add("cortex-m:scratch", "bytes for scalar " + bytes(extension::scalar) + ", dsp " + bytes(extension::dsp) +
                                  ", mve " + bytes(extension::mve));
}

template <class Spec>
Spec read_weighted(const request& op, int channel_axis) {
  settings& given = op.given;
  tensor_spec weights(given.list("weights"),
                      given.type("weight_dtype", op.input.type == dtype::i16 ? dtype::i8 : op.input.type));
  const std::string_view bits = given.choice("weight_bits", {"8", "4", "2"});
  if (bits != "8") weights = weights.with_packed_bits(bits[0] - '0');
  if (given.choice("weight_scales", {"tensor", "channel"}) == "channel")
    weights = weights.with_channel_scales(channel_axis);
  if (given.has("block")) weights = weights.with_block_scales(given.number("block", 0));

  Spec spec(given.flag("dynamic") ? op.input.with_dynamic_scales() : op.input, weights);
  spec.bias_type = given.type("bias_dtype", spec.bias_type);
  spec.output_type = given.type("output_dtype", spec.output_type);
  spec.constant_weights = !given.flag("variable_weights");
  return spec;
}

void on_conv(const request& op, report& out) {
  const bool transposed = op.given.flag("transposed");
  auto conv = read_weighted<conv_spec>(op, transposed ? 1 : 0);
  // A 1-D convolution has only a width.
  const auto read = [&](const char* name, index_t neutral) {
    const size2d both = op.given.pair(name, {neutral, neutral});
    return size2d{op.input.sizes.size() == 3 ? neutral : both.height, both.width};
  };
  const size2d padding = read("padding", 0);
  conv = conv.with_padding(padding.height, padding.width)
             .with_groups(detail::saturated<index_t>(op.given.number("groups", 1)));
  conv.params.stride = read("stride", 1);
  conv.params.dilation = read("dilation", 1);
  conv.output_padding = read("output_padding", 0);
  conv.transposed = transposed;

  out.add_u55_rule_sets([&](u55::rules set) { return u55::check_conv(conv, set); });
  out.add("ethos-u85", ethos_u85::check_conv(conv));
  out.add("tosa-8k", tosa_8k::check_conv(conv));
  out.add("cortex-m", cortex_m::check_conv(conv));
  out.add("cortex-m:nhwc", cortex_m::check_conv(conv, cortex_m::layout::nhwc));
  add_scratch(conv, out);
  out.add("xnnpack", xnnpack::check_conv(conv, op.switches));
}

void on_linear(const request& op, report& out) {
  const auto linear = read_weighted<linear_spec>(op, 0);
  out.add_u55_rule_sets([&](u55::rules set) { return u55::check_linear(linear, set); });
  out.add("ethos-u85", ethos_u85::check_linear(linear));
  out.add("cortex-m", cortex_m::check_linear(linear));
  add_scratch(linear, out);
  out.add("xnnpack", xnnpack::check_linear(linear, op.switches));
}

template <pool_kind Kind>
void on_pool(const request& op, report& out) {
  constexpr bool averages = Kind == pool_kind::average;
  const size2d kernel = op.given.pair("kernel");
  const size2d padding = op.given.pair("padding", {0, 0});
  pool_spec pool = pool_spec(Kind, op.input, kernel, op.given.pair("stride", kernel))
                       .with_padding(padding.height, padding.width, averages && op.given.flag("count_padding"));
  pool.params.ceil_mode = op.given.flag("ceil_mode");
  if (averages) {
    pool.divisor = op.given.number("divisor", 0);
  } else {
    pool.dilation = op.given.pair("dilation", {1, 1});
  }

  out.add_u55_rule_sets([&](u55::rules set) { return u55::check_pool(pool, set); });
  out.add("ethos-u85", ethos_u85::check_pool(pool));
  out.add("tosa-8k", tosa_8k::check_pool(pool));
  out.add("cortex-m", cortex_m::check_pool(pool));
  add_scratch(pool, out);
  out.add("xnnpack", xnnpack::check_pool(pool, op.switches));
}

/// For an operator about which these two targets have only the rules for each tensor.
void add_tensor_rules(const verdict& form, const tensor_spec& a, const tensor_spec& b, report& out) {
  out.add("ethos-u85", form & ethos_u85::check_tensor(a) & ethos_u85::check_tensor(b));
  out.add("tosa-8k", form & tosa_8k::check_tensor(a) & tosa_8k::check_tensor(b));
}

void on_matmul(const request& op, report& out) {
  const tensor_spec other(op.given.list("other"), op.input.type);
  out.add_u55_rule_sets([&](u55::rules set) { return u55::check_matmul(op.input, other, set); });
  add_tensor_rules(check_well_formed_matmul(op.input, other), op.input, other, out);
}

void on_add(const request& op, report& out) {
  const tensor_spec other(op.given.list("other"), op.input.type,
                          op.given.has("other_order") ? op.given.list("other_order") : dims());
  const verdict form = check_well_formed_broadcast(op.input, other);
  out.add("ethos-u55", form & u55::check_tensor(op.input) & u55::check_tensor(other));
  add_tensor_rules(form, op.input, other, out);
  out.add("cortex-m", cortex_m::check_add(op.input, other));
  out.add("xnnpack", xnnpack::check_add(op.input, other, op.switches));
}

void on_sum(const request& op, report& out) {
  const dims axes = op.given.list("axes");
  out.add_u55_rule_sets([&](u55::rules set) { return u55::check_sum(op.input, axes, set); });
  add_tensor_rules(check_well_formed_axes(op.input, axes), op.input, op.input, out);
}

void on_flip(const request& op, report& out) {
  const dims axes = op.given.list("axes");
  out.add("ethos-u55", u55::check_flip(op.input, axes));
  add_tensor_rules(check_well_formed_axes(op.input, axes), op.input, op.input, out);
}

void on_resize(const request& op, report& out) {
  const bool nearest = op.given.choice("mode", {"nearest", "bilinear"}) == "nearest";
  const resize_spec resize{op.input, op.given.pair("output"),
                           nearest ? interpolation::nearest : interpolation::bilinear};
  out.add("ethos-u55", u55::check_resize(resize));
  out.add("ethos-u85", ethos_u85::check_tensor(op.input) & tosa_8k::check_resize(resize));
  out.add("tosa-8k", tosa_8k::check_resize(resize));
}

void on_cast(const request& op, report& out) {
  const tensor_spec output(op.input.sizes, op.given.type("to"), op.input.order);
  out.add("ethos-u55", u55::check_cast(op.input, output.type));
  add_tensor_rules({}, op.input, output, out);
  out.add("xnnpack", xnnpack::check_copy(op.input, output, op.switches));
}

constexpr std::pair<std::string_view, void (*)(const request&, report&)> operators[] = {
    {"view", on_view},
    {"permute", on_permute},
    {"conv", on_conv},
    {"linear", on_linear},
    {"max_pool", on_pool<pool_kind::maximum>},
    {"avg_pool", on_pool<pool_kind::average>},
    {"matmul", on_matmul},
    {"add", on_add},
    {"sum", on_sum},
    {"flip", on_flip},
    {"resize", on_resize},
    {"cast", on_cast},
};

void print_rules() {
  for (const delegate_rule* const rule : delegate_rules) {
    std::printf("| `%s` | %s | %s |\n", std::string(rule->id).c_str(), std::string(rule->requirement).c_str(),
                std::string(rule->source).c_str());
  }
}

void print_verdicts(const std::string& name, settings given) {
  for (const auto& [known, describe] : operators) {
    if (known != name) continue;
    const tensor_spec input(given.list("input"), given.type("dtype", dtype::i8),
                            given.has("order") ? given.list("order") : dims());
    report out;
    describe({given, input, {given.flag("enable_bf16")}}, out);
    given.finish();
    return out.print();
  }
  throw std::runtime_error("unknown operator '" + name + "'; --help lists them");
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors("check_delegates", [&] {
    std::string name;
    std::vector<std::string> given;
    support::command_line line("check_delegates", "Prints each target's verdict on an operator.", operator_notes);
    line.required("OPERATOR", "One of those below, or 'rules' to list every rule", name);
    line.rest("SETTING", "NAME=VALUE", given);
    if (!line.parse({argv + 1, argv + argc})) return 0;

    if (name == "rules") {
      if (!given.empty()) throw std::runtime_error("'rules' takes no settings");
      print_rules();
    } else {
      print_verdicts(name, settings(given.begin(), given.end()));
    }
    return 0;
  });
}
