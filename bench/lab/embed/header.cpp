#include "bench/lab/embed/header.hpp"

#include <tenlay/net/layers.hpp>

#include <algorithm>
#include <array>
#include <filesystem>

#include "bench/lab/embed/convolutions.hpp"
#include "bench/lab/values.hpp"
#include "support/must.hpp"
#include "support/text.hpp"

namespace lab {
namespace {

namespace net = tenlay::net;
namespace plan = tenlay::plan;
using support::must;
using tenlay::any_const_view;
using tenlay::dims;

bool is_copy(const plan::step& step) { return step.kind == plan::op::layout_copy || step.kind == plan::op::reshape; }

std::string_view bytes_of(const tenlay::any_tensor& dense) {
  const any_const_view values = dense.view();
  return {static_cast<const char*>(values.data()),
          static_cast<std::size_t>(values.element_count() * size_of(values.dtype()))};
}

/// Row-major, where that is one of the orders that it is dense in.
dims order_of(const any_const_view& dense) {
  const dims plain = tenlay::contiguous_order(dense.rank());
  return tenlay::detail::check_dense_in(dense.sizes(), dense.strides(), plain).ok() ? plain : dense.dim_order();
}

std::string element_type(tenlay::dtype type) {
  const std::string name(name_of(type));
  if (type == tenlay::dtype::f32) return "float";
  if (name[0] != 'i' && name[0] != 'u')
    throw std::runtime_error("an input or an output of " + name + " cannot be embedded");
  return (name[0] == 'u' ? "std::uint" : "std::int") + name.substr(1) + "_t";
}

/// The type of a layer, and what makes its operator.
struct layer_source {
  std::string type, made;
};

template <class Layer>
void describe(definitions& out, const Layer* layer, layer_source& found) {
  using operator_type = typename tenlay::detail::layer_traits<Layer>::operator_type;
  if (layer == nullptr) return;
  found.type = "tenlay::net::" + std::string(Layer::name);
  if constexpr (std::is_same_v<Layer, net::opaque> || !std::is_copy_constructible_v<operator_type>) {
    throw std::logic_error(found.type + " is no constant");
  } else if constexpr (std::is_same_v<operator_type, Layer>) {
    found.made = out.source_of(*layer);
  } else {
    found.made = "*" + found.type + "::operator_type::create(" + out.source_of(layer->params) + ")";
  }
}

template <class... Layers>
layer_source described(definitions& out, const net::layer& layer, const net::basic_runner<Layers...>* /*all*/) {
  layer_source found;
  (describe(out, layer.as<Layers>(), found), ...);
  return found;
}

class model_writer {
 public:
  explicit model_writer(const placement& placed)
      : placed_(placed),
        planned_(placed.planned()),
        arena_(make_tensor(tenlay::dtype::u8, {placed.plan().arena_bytes() + 1})) {}

  /// @return The bytes of the arrays that each brought.
  std::vector<std::int64_t> define_steps() {
    std::vector<std::string> made(static_cast<std::size_t>(planned_.steps.size()));
    std::vector<std::int64_t> sizes(made.size());
    std::vector<std::string> steps;
    std::vector<std::string> words;
    for (const net::scheduled_call& next : planned_.calls) {
      const auto index = static_cast<std::size_t>(next.step);
      const std::int64_t before = out.array_bytes();
      if (!next.is_move && made[index].empty()) made[index] = define_step(next);
      sizes[index] += out.array_bytes() - before;
      steps.push_back("{" + (next.is_move ? "tenlay::detail::run_embedded_move, nullptr" : made[index]) + ", " +
                      (next.rows ? "@ + " + std::to_string(words.size()) : "nullptr") + "}");
      const int count = next.is_move ? 3 : net::call_rows::first_shift + planned_.steps[next.step].input_count + 1;
      for (int i = 0; next.rows && i < count; ++i)
        words.push_back((i == 0 ? "\n    " : "") + std::to_string(next.rows[i]));
    }
    const code rows =
        words.empty() ? code{} : out.define("tenlay::index_t", "rows", "{" + joined(words) + "}", 4 * words.size());
    const code list = steps.empty()
                          ? code{"nullptr"}
                          : out.define("tenlay::net::embedded_step", "steps",
                                       "{\n    " + support::replaced(joined(steps, ",\n    "), "@", rows.text) + "}",
                                       12 * steps.size());
    members += "  static constexpr tenlay::net::embedded_steps<arena_bytes> steps" +
               out.braced(in_scope(list), steps.size()) + ";\n";
    return sizes;
  }

  void define_ports(const std::string& side, plan::list<net::operand> places, plan::list<plan::boundary> declared) {
    for (int i = 0; i < places.size(); ++i) {
      const any_const_view& seen = places[i].view;
      const net::scheme scheme = placed_.subject().network.facts({declared[i].tensor}).scheme;
      const code constant = constant_of(places[i]);
      out.source_of(seen.sizes());  // For its rank.
      members += "  // " + support::replaced(string_literal(declared[i].name), "\"\n    \"", "") +
                 "\n  static constexpr tenlay::net::port<tenlay::view<" + (side == "input" ? "" : "const ") +
                 element_type(seen.dtype()) + ", tenlay::extents<" + joined(seen.sizes()) + ">, tenlay::order<" +
                 joined(order_of(seen)) + ">>, arena_bytes>\n      " + side +
                 (places.size() == 1 ? "" : "_" + std::to_string(i)) +
                 out.braced(static_cast<float>(scheme.scale), scheme.zero_point, places[i].offset, in_scope(constant)) +
                 ";\n";
    }
  }

  void define_samples(const std::string& name, plan::list<net::operand> places,
                      const std::vector<tenlay::any_tensor>& values) {
    std::vector<std::string> samples;
    for (int i = 0; i < places.size(); ++i) {
      if (places[i].offset < 0) continue;
      const any_const_view& seen = places[i].view;
      tenlay::any_tensor laid = must(tenlay::any_tensor::create(seen.dtype(), seen.sizes(), order_of(seen)));
      must(tenlay::copy(values.at(static_cast<std::size_t>(i)), laid));
      samples.push_back(
          out.braced(places[i].offset, bytes_of(laid).size(), out.define_bytes("sample", bytes_of(laid))));
    }
    const code list =
        samples.empty() ? code{"nullptr"} : out.define("tenlay::net::sample", name, "{" + joined(samples) + "}", 1);
    members += "  static constexpr tenlay::plan::list<tenlay::net::sample> " + name +
               out.braced(in_scope(list), samples.size()) + ";\n";
  }

  definitions out;
  std::string members;
  bool has_layers = false;

 private:
  /// Stands for the namespace of the constants, whose name depends on how many models there are.
  static code in_scope(const code& name) { return {name.text == "nullptr" ? name.text : "@::" + name.text}; }

  /// All the bytes that it spans, or null for one in the arena.
  code constant_of(const net::operand& place) {
    if (place.offset >= 0) return {"nullptr"};
    const auto* const first = static_cast<const char*>(place.view.data());
    if (place.view.element_count() == 0) return out.define_bytes("constant", {});
    const tenlay::detail::byte_range span = tenlay::detail::range_of(place.view);
    const std::size_t below = reinterpret_cast<std::uintptr_t>(first) - span.begin;
    return {out.define_bytes("constant", {first - below, span.end - span.begin}).text + " + " + std::to_string(below)};
  }

  /// @return The function that runs it, and its constants.
  std::string define_step(const net::scheduled_call& first) {
    const plan::step& step = planned_.steps[first.step];
    const net::layer layer = planned_.layers[step.node];
    if (!is_copy(step) && is_convolution(layer)) {
      auto* const arena = static_cast<std::byte*>(arena_.view().data());
      return define_convolution(
          out, layer, {planned_.operands.begin(), step, arena, {arena + first.scratch_offset, first.scratch_bytes}, {}},
          arena, constant_of(planned_.operands[step.inputs[0]]), static_cast<bool>(first.rows));
    }

    has_layers = true;
    std::vector<std::string> operands;
    for (int i = 0; i <= step.input_count; ++i) {
      const net::operand& place = planned_.operands[tenlay::detail::operand_of(step, i)];
      operands.push_back(
          "tenlay::detail::operand_at(" +
          joined(std::array{out.source_of(place.offset), constant_of(place).text, out.source_of(place.view.dtype()),
                            out.source_of(place.view.sizes()), out.source_of(place.view.strides())}) +
          ")");
    }
    const layer_source source = is_copy(step) ? layer_source{"tenlay::detail::copy_layer", "{}"}
                                              : described(out, layer, static_cast<const net::int8_runner*>(nullptr));
    const code places =
        out.define("tenlay::net::operand", "operands", "{\n    " + joined(operands, ",\n    ") + "}", 1);
    const code made =
        out.define("tenlay::detail::embedded_layer<" + source.type + ">", "layer",
                   out.braced(code{source.made}, places,
                              code{"tenlay::detail::step_reading(" + std::to_string(step.input_count) + ")"},
                              first.scratch_offset, first.scratch_bytes));
    return "tenlay::detail::run_embedded_layer<" + source.type + ">, &" + made.text;
  }

  const placement& placed_;
  net::schedule planned_;
  tenlay::any_tensor arena_;  // Only its addresses are used.
};

constexpr const char* run_member = R"(
  template <class Arena>
  static tenlay::status run(Arena& arena) noexcept {
    return steps.run(arena, 0, steps.count);
  }
)";

}  // namespace

std::vector<std::int64_t> header_writer::add(const placement& placed,
                                             const std::vector<tenlay::any_tensor>* sample_outputs) {
  const net::schedule planned = placed.planned();
  model_writer model(placed);
  model.members = "  static constexpr std::size_t arena_bytes = " + std::to_string(planned.arena_bytes) + ";\n";
  model.define_ports("input", planned.inputs, placed.plan().inputs());
  model.define_ports("output", planned.outputs, placed.plan().outputs());
  std::vector<std::int64_t> sizes = model.define_steps();
  model.members += run_member;
  if (sample_outputs != nullptr) {
    const std::string name = std::filesystem::path(placed.subject().source).filename();
    model.members += "\n  static constexpr const char* name = " + string_literal(name) + ";\n";
    model.define_samples("sample_inputs", planned.inputs, placed.subject().inputs);
    model.define_samples("sample_outputs", planned.outputs, *sample_outputs);
  }
  rank_ = std::max(rank_, model.out.rank());
  has_layers_ = has_layers_ || model.has_layers;
  models_.push_back({model.out.text(), model.members});
  return sizes;
}

std::string header_writer::text() const {
  std::string text = "// Made by embed_model, for tenlay " + std::to_string(TENLAY_VERSION_MAJOR) + "." +
                     std::to_string(TENLAY_VERSION_MINOR) +
                     ". What you use is at the end.\n#pragma once\n\n"
                     "#include <tenlay/net/detail/embedded_conv.hpp>\n";
  if (has_layers_) text += "#include <tenlay/net/detail/embedded_layer.hpp>\n#include <tenlay/net/layers.hpp>\n";
  text += "\n#if TENLAY_VERSION_MAJOR != " + std::to_string(TENLAY_VERSION_MAJOR) +
          " || TENLAY_VERSION_MINOR != " + std::to_string(TENLAY_VERSION_MINOR) + R"(
#error "this header is for another version of tenlay: run embed_model again"
#elif !TENLAY_CAN_EMBED
#error "build for a little-endian Cortex-M, or with TENLAY_SMALL_CORE=1 and TENLAY_FIXED_TARGET=1, and header-only"
#elif TENLAY_MAX_RANK < )" +
          std::to_string(rank_) + "\n#error \"this header needs a TENLAY_MAX_RANK of " + std::to_string(rank_) + "\"\n";
  if (target_ != nullptr && !target_->widens)
    text +=
        "#elif TENLAY_WITH_DSP && !TENLAY_WITH_MVE\n#error \"this core needs more scratch: run embed_model without "
        "--core\"\n";
  text += "#endif\n\n#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n";

  std::string structs;
  std::vector<std::string> names;
  for (const written_model& next : models_) {
    const std::string& name =
        names.emplace_back(name_ + (models_.size() == 1 ? "" : "_" + std::to_string(names.size())));
    const std::string scope = "embedded_constants::" + name;
    text += "namespace " + scope + " {\n" + next.constants + "}\n";
    structs += "struct " + name + " {\n" + support::replaced(next.members, "@", scope) + "};\n\n";
  }
  return text + "#pragma GCC diagnostic pop\n\n" + structs + "using " + name_ + "_list = tenlay::net::model_list<" +
         joined(names) + ">;\n";
}

// The ending keeps it from being a keyword or a macro.
std::string model_name_for(const std::string& path) {
  std::string name;
  for (const char letter : support::lower_case(std::filesystem::path(path).stem()) + "_") {
    const bool is_kept = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
    if (is_kept || (!name.empty() && name.back() != '_')) name += is_kept ? letter : '_';
  }
  if (!name.empty() && name[0] <= '9') name.insert(0, "n");
  const std::string ending = "_model_";
  const bool has_ending =
      name.size() >= ending.size() && name.compare(name.size() - ending.size(), ending.size(), ending) == 0;
  return name == "model_" || has_ending ? name.substr(0, name.size() - 1) : name + "model";
}

}  // namespace lab
