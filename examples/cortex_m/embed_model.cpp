// A build step: turns model folders into a header of constant arrays, for the firmware in this folder.
#include <tenlay/io/detail/file.hpp>

#include <cstdio>
#include <sstream>

#include "examples/cortex_m/model_folder.hpp"
#include "examples/support/command_line.hpp"

namespace {

using support::int8_layer;
using support::int8s;
using support::layer_kind;
using support::must;
using tenlay::dims;
using activation = support::activation<24>;

/// Running a layer here checks it, and gives its output's sizes.
activation computed(const int8_layer& layer, activation& x) {
  const auto slide = [&x](const auto& window) {
    activation y(must(window.output_sizes(x.sizes)));
    must(window.run(x.image(), y.image()));
    return y;
  };
  if (layer.kind == layer_kind::conv) return slide(layer.make_conv());
  if (layer.kind == layer_kind::avg_pool) return slide(must(tenlay::avg_pool2d_s8::create(layer.pool)));
  if (layer.kind == layer_kind::max_pool) return slide(must(tenlay::max_pool2d_s8::create(layer.pool)));
  activation y({x.sizes[0], layer.weight_sizes[0], 1, 1});
  must(layer.make_linear().run(x.rows(), y.rows()));
  return y;
}

std::string braced(std::initializer_list<std::int64_t> numbers) {
  std::string text;
  for (const std::int64_t number : numbers) text += (text.empty() ? "{" : ", ") + std::to_string(number);
  return text + "}";
}
std::string braced(const dims& sizes) { return braced({sizes[0], sizes[1], sizes[2], sizes[3]}); }
std::string braced(tenlay::size2d pair) { return braced({pair.height, pair.width}); }
std::string braced(tenlay::padding2d sides) { return braced({sides.top, sides.left, sides.bottom, sides.right}); }
std::string braced(tenlay::int8_range range) { return braced({range.low, range.high}); }

/// Any name stays a string.
std::string quoted(const std::string& name) {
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
  void add(const support::int8_model& model, const std::optional<int8s>& expected) {
    activation x(model.input_sizes);
    if (x.values.empty()) throw std::runtime_error(model.name + ": the input is empty");
    x.values = model.input;
    std::string layers;
    for (std::size_t i = 0; i < model.layers.size(); ++i) {
      try {
        const activation y = computed(model.layers[i], x);
        layers += "    " + described(model.layers[i], x.sizes, y.sizes) + ",\n";
        x = y;
      } catch (const std::runtime_error& error) {
        throw std::runtime_error(model.name + ", layer " + std::to_string(i + 1) + ": " + error.what());
      }
    }
    if (expected && expected->size() != x.values.size())
      throw std::runtime_error(model.name + ": the expected output does not have the size of the last layer's");

    const std::string name = "model_" + std::to_string(models_++);
    const std::string input = array(model.input);
    const std::string output = array(expected.value_or(x.values));
    text_ << "[[gnu::section(\".models\")]] static constexpr layer " << name << "_layers[] = {\n"
          << layers << "};\n"
          << "static constexpr model " << name << "{" << quoted(model.name) << ", " << name << "_layers, "
          << model.layers.size() << ", " << input << ", " << output << "};\n\n";
  }

  std::string text() const {
    std::string list;
    for (int i = 0; i < models_; ++i) list += (i == 0 ? "model_" : ", model_") + std::to_string(i);
    return "// Made by embed_model.\n#pragma once\n\n#include \"examples/cortex_m/network.hpp\"\n\nnamespace firmware "
           "{\n\n" +
           text_.str() + "using embedded_models = model_list<" + list + ">;\n\n}  // namespace firmware\n";
  }

 private:
  /// Defines an array, and returns its name. The section lets the firmware tell its models from its code.
  template <class T>
  std::string array(const std::vector<T>& values) {
    std::string name = "values_" + std::to_string(arrays_++);
    text_ << "[[gnu::section(\".models\")]] alignas(4) static constexpr std::int" << 8 * sizeof(T) << "_t " << name
          << "[] = {";
    for (std::size_t i = 0; i < values.size(); ++i) text_ << (i % 16 == 0 ? "\n    " : " ") << int{values[i]} << ",";
    text_ << "\n};\n";
    return name;
  }

  std::string described(int8_layer layer, dims input, const dims& output) {
    if (layer.kind == layer_kind::linear) input = {input[0], layer.weight_sizes[1], 1, 1};
    const char* const kinds[] = {"conv", "conv", "avg_pool", "max_pool"};
    const std::string head = std::string("{layer_kind::") + kinds[static_cast<int>(layer.kind)] + ", " + braced(input) +
                             ", " + braced(output);
    const tenlay::pool2d_params& pool = layer.pool;
    if (layer.weights.empty())
      return head + ", {" + braced(pool.kernel) + ", " + braced(pool.stride) + ", " + braced(pool.padding) + ", " +
             braced(pool.clamp) + "}}";

    const tenlay::conv2d_params& conv = layer.conv;
    std::string text = head + ", {}, {" + braced(conv.stride) + ", " + braced(conv.dilation) + ", " +
                       braced(conv.padding) + ", " + std::to_string(conv.groups) + ", " +
                       std::to_string(conv.input_zero_point) + ", " + std::to_string(conv.output_zero_point) + ", " +
                       braced(conv.clamp) + "}, " + braced(layer.weight_sizes) + ", " + array(layer.weights);
    for (support::int32s* const words : {&layer.bias, &layer.multipliers, &layer.shifts}) {
      const std::int32_t only = words->front();
      words->resize(static_cast<std::size_t>(output[1]), only);
      text += ", " + array(*words);
    }
    return text + "}";
  }

  std::ostringstream text_;
  int arrays_ = 0, models_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors("embed_model", [&] {
    std::string path;
    std::vector<std::string> folders;
    support::command_line line("embed_model", "Writes models as constant arrays, for the Cortex-M firmware.");
    line.required("HEADER", "The file to write", path);
    line.rest("FOLDER", "A model (DS-CNN with seeded weights otherwise)", folders);
    if (!line.parse({argv + 1, argv + argc})) return 0;

    header_writer header;
    support::input_files inputs;
    if (folders.empty()) header.add(support::seeded_ds_cnn(), {});
    for (const std::string& given : folders) {
      const std::filesystem::path folder = (std::filesystem::absolute(given) / "").lexically_normal().parent_path();
      header.add(support::read_model(folder, inputs), support::read_expected(folder));
    }
    inputs.check_output(path);
    const std::string text = header.text();
    tenlay::detail::output_file file;
    must(file.open(path.c_str()), path);
    file.write(text.data(), text.size());
    must(file.commit(), path);
    return 0;
  });
}
