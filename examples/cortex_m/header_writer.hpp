// Writes a chain's layers and its schedule as C++ constants.
#pragma once

#include <cctype>
#include <cstdio>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "examples/support/chain.hpp"

namespace firmware {

inline std::string braced(std::initializer_list<std::int64_t> numbers) {
  std::string text;
  for (const std::int64_t number : numbers) text += (text.empty() ? "{" : ", ") + std::to_string(number);
  return text + "}";
}
inline std::string braced(const tenlay::dims& sizes) { return braced({sizes[0], sizes[1], sizes[2], sizes[3]}); }
inline std::string braced(tenlay::size2d pair) { return braced({pair.height, pair.width}); }
inline std::string braced(tenlay::padding2d sides) {
  return braced({sides.top, sides.left, sides.bottom, sides.right});
}
inline std::string braced(tenlay::int8_range range) { return braced({range.low, range.high}); }

/// Any name stays a string.
inline std::string quoted(const std::string& name) {
  std::string text = "\"";
  for (const char letter : name) {
    char octal[5];
    std::snprintf(octal, sizeof(octal), "\\%03o", static_cast<unsigned char>(letter));
    text += std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' ? std::string(1, letter) : octal;
  }
  return text + '"';
}

class header_writer {
 public:
  void add(const support::chain& model, const tenlay::any_const_view& expected) {
    // Only the firmware's compiler knows how much scratch its kernels need, so that lies after the tensors.
    const auto no_scratch = [](const auto&... /*step*/) { return std::int64_t{0}; };
    constexpr tenlay::plan::options word_aligned{tenlay::plan::strategy::nhwc_io, tenlay::plan::memory_planner::search,
                                                 4};
    const auto planned =
        support::must(tenlay::net::planned_network::create(model.network, word_aligned, 1, no_scratch), model.name);
    const tenlay::net::schedule made = planned;

    std::vector<std::string> layers;
    std::vector<std::string> steps;
    std::vector<std::string> operands;
    std::set<std::string> kinds;
    std::string scratch = "std::max<std::size_t>({0";
    for (const tenlay::plan::step& step : made.steps) {
      const std::string kind(made.layers[step.node].kind()->name);
      const std::string layer = define(kind, described(made.layers[step.node]));
      kinds.insert(kind);
      layers.push_back("layer(&" + layer + ")");
      // A flattened tensor is another operand than the one that was written.
      const std::string read = described(made.operands[step.inputs[0]]);
      if (operands.empty() || operands.back() != read) operands.push_back(read);
      operands.push_back(described(made.operands[step.output]));
      std::ostringstream call;
      call << "{op::" << kind << ", " << steps.size() << ", {" << operands.size() - 2 << "}, 1, " << operands.size() - 1
           << ", 0}";
      steps.push_back(call.str());
      if (kind == "conv")
        scratch += ", scratch_for(" + layer + ", " + braced(made.operands[step.inputs[0]].view.sizes()) + ")";
    }

    const std::string tensor_bytes = std::to_string(made.arena_bytes);
    const std::string buffers = define_array("buffer", {"{" + scratch + "}), 0, 0, " + tensor_bytes + "}"});
    const std::string places = define_array("operand", operands);
    std::string fields = list(define_array("layer", layers), layers.size()) + ", ";
    fields += list(define_array("step", steps), steps.size()) + ", " + list(places, operands.size()) + ", " +
              list(buffers, 1) + ", " + list(places, 1) + ", " +
              list(places + " + " + std::to_string(operands.size() - 1), 1) + ", " + tensor_bytes + " + " + buffers +
              "[0].bytes, 4, 1, nullptr";
    const std::string schedule = define("schedule", "{" + fields + "}");
    const std::string input = define_values(model.input);
    const std::string output = define_values(expected);

    std::string runner;
    for (const std::string& kind : kinds) runner += (runner.empty() ? "" : ", ") + kind;
    text_ << "struct model_" << models_++ << " {\n  using runner = basic_runner<" << runner << ">;\n"
          << "  static constexpr const char* name = " << quoted(model.name) << ";\n"
          << "  static constexpr const schedule& planned = " << schedule << ";\n"
          << "  static constexpr const std::int8_t *sample_input = " << input << ", *expected_output = " << output
          << ";\n};\n\n";
  }

  std::string text() const {
    std::string all;
    for (int i = 0; i < models_; ++i) all += (i == 0 ? "model_" : ", model_") + std::to_string(i);
    return "// Made by embed_model.\n#pragma once\n\n#include \"examples/cortex_m/model.hpp\"\n\nnamespace firmware "
           "{\n\n" +
           text_.str() + "using embedded_models = model_list<" + all + ">;\n\n}  // namespace firmware\n";
  }

 private:
  static std::string list(const std::string& first, std::size_t count) {
    return "{" + first + ", " + std::to_string(count) + "}";
  }

  /// Defines a constant, and returns its name. The section lets the firmware tell its models from its code.
  std::string define(const std::string& type, const std::string& value, const char* brackets = "") {
    std::string name = "constant_" + std::to_string(constants_++);
    text_ << "[[gnu::section(\".models\")]] alignas(8) static constexpr " << type << " " << name << brackets << value
          << ";\n";
    return name;
  }

  std::string define_array(const std::string& type, const std::vector<std::string>& values, std::size_t in_a_line = 1) {
    std::string text = "{";
    for (std::size_t i = 0; i < values.size(); ++i) text += (i % in_a_line == 0 ? "\n    " : " ") + values[i] + ",";
    return define(type, text + "\n}", "[] = ");
  }

  /// In row-major order. @pre they are int8 or int32.
  std::string define_values(const tenlay::any_const_view& tensor) {
    std::vector<std::int32_t> words(static_cast<std::size_t>(tensor.element_count()));
    const tenlay::dims order = tenlay::contiguous_order(tensor.rank());
    support::must(tenlay::convert(
        tensor, *tenlay::any_view::from_dim_order(words.data(), tenlay::dtype::i32, tensor.sizes(), order)));
    std::vector<std::string> values(words.size());
    std::transform(words.begin(), words.end(), values.begin(), [](std::int32_t word) { return std::to_string(word); });
    return define_array(tensor.dtype() == tenlay::dtype::i8 ? "std::int8_t" : "std::int32_t", values, 16);
  }

  /// Every tensor of a chain is channels-last.
  static std::string described(const tenlay::net::operand& place) {
    const tenlay::dims& sizes = place.view.sizes();
    support::must(tenlay::detail::check_dense_in(sizes, place.view.strides(), tenlay::nhwc::axes));
    return "{image(nullptr, " + braced(sizes) + "), " + std::to_string(place.offset) + "}";
  }

  static std::string described(const tenlay::pool2d_params& pool) {
    return "({" + braced(pool.kernel) + ", " + braced(pool.stride) + ", " + braced(pool.padding) + ", " +
           braced(pool.clamp) + "})";
  }

  std::string described(const tenlay::net::layer& layer) {
    if (const auto* const pool = layer.as<tenlay::net::avg_pool>()) return described(pool->params);
    if (const auto* const pool = layer.as<tenlay::net::max_pool>()) return described(pool->params);
    const auto* const conv = layer.as<tenlay::net::conv>();
    if (conv == nullptr) throw std::logic_error("a chain's permute is not a view");
    const auto words = [&](const tenlay::any_const_view& values) {
      return values.rank() == 0 ? "tenlay::no_bias" : "words(" + define_values(values) + ")";
    };
    const tenlay::conv2d_params& params = conv->params;
    std::string text =
        "(image(" + define_values(*permute(conv->weights, {0, 2, 3, 1})) + ", " + braced(conv->weights.sizes()) + "), ";
    text += words(conv->bias) + ", tenlay::requantization::double_rounding(";
    text += words(conv->scaling.factors()) + ", ";
    return text + words(conv->scaling.shifts()) + "), {" + braced(params.stride) + ", " + braced(params.dilation) +
           ", " + braced(params.padding) + ", " + std::to_string(params.groups) + ", " +
           std::to_string(params.input_zero_point) + ", " + std::to_string(params.output_zero_point) + ", " +
           braced(params.clamp) + "})";
  }

  std::ostringstream text_;
  int constants_ = 0, models_ = 0;
};

}  // namespace firmware
