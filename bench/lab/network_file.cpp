#include "bench/lab/network_file.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <sstream>

#include "support/settings.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace lab {
namespace {

namespace plan = tenlay::plan;
using support::settings;
using tenlay::dtype;
using tenlay::index_t;
using tenlay::detail::saturated;

using words = std::vector<std::string>;

/// Spaces around = and , join, and the quotes that a spreadsheet adds are dropped.
words words_of(const std::string& line) {
  std::string plain = support::lower_case(line.substr(0, line.find('#')));
  plain.erase(std::remove(plain.begin(), plain.end(), '"'), plain.end());
  words found;
  std::istringstream stream(plain);
  const auto joins = [](char letter) { return letter == '=' || letter == ','; };
  for (std::string word; stream >> word;) {
    if (found.empty() || !(joins(word.front()) || joins(found.back().back()))) found.emplace_back();
    found.back() += word;
  }
  return found;
}

/// Reads the settings of one line.
class layer_reader {
 public:
  layer_reader(settings& given, plan::node& node, line_settings& details)
      : given_(given), node_(node), layer_(details) {}

  void read_tensor() {
    node_.numbers = given_.list("sizes");
    node_.type = given_.choice("dtype", {"f32", "i8"}) == "f32" ? dtype::f32 : dtype::i8;
    if (node_.type == dtype::i8) read_scale();
  }

  void read_constant() {
    node_.numbers = given_.list("sizes");
    read_scale();
  }

  void read_scale() {
    layer_.scheme.scale = given_.real("scale", 1.0 / 32);
    const std::int64_t zero_point = given_.number("zero_point", 0);
    if (!(layer_.scheme.scale >= 1e-30 && layer_.scheme.scale <= 1e30))
      throw std::runtime_error("scale: must be from 1e-30 to 1e30");
    if (zero_point < -128 || zero_point > 127) throw std::runtime_error("zero_point: must be from -128 to 127");
    layer_.scheme.zero_point = static_cast<std::int32_t>(zero_point);
  }

  void read_dequantize() { node_.type = dtype::f32; }

  void read_conv() {
    node_.kernel = given_.pair("kernel");
    node_.conv = {given_.pair("stride", {1, 1}), given_.pair("dilation", {1, 1}), padding(),
                  saturated<index_t>(given_.number("groups", 1))};
    read_linear();
  }

  void read_linear() {
    node_.channels = given_.number("channels");
    read_add();
  }

  void read_add() {
    read_scale();
    set_activation(given_.choice("activation", {"none", "relu", "relu6"}));
  }

  void read_activation() { set_activation(layer_.operator_name); }

  void read_pool() {
    const tenlay::size2d kernel = given_.pair("kernel");
    node_.pool = {kernel, given_.pair("stride", kernel), padding()};
    node_.pool.ceil_mode = given_.flag("ceil_mode");
    node_.pool.count_padding = node_.kind == plan::op::avg_pool && given_.flag("count_padding");
  }

  void read_concatenate() { node_.axis = saturated<int>(given_.number("axis", 1)); }

  void read_softmax() {
    node_.axis = saturated<int>(given_.number("axis", -1));
    layer_.scheme.scale = 1.0 / 256;
    layer_.scheme.zero_point = -128;
  }

  void read_pad() { node_.conv.padding = sides(given_.list("padding")); }
  void read_reshape() { node_.numbers = given_.list("sizes"); }
  void read_permute() { node_.numbers = given_.list("axes"); }

 private:
  void set_activation(std::string_view name) {
    if (name != "none") layer_.low = 0;
    if (name == "relu6") layer_.high = 6;
  }

  tenlay::padding2d padding() { return sides(given_.has("padding") ? given_.list("padding") : tenlay::dims{0}); }

  static tenlay::padding2d sides(const tenlay::dims& numbers) {
    const int count = numbers.size();
    if (count != 1 && count != 2 && count != 4) throw std::runtime_error("padding: needs one, two or four numbers");
    const auto side = [&](int i) { return saturated<index_t>(numbers[i % count]); };
    return {side(0), side(1), side(2), side(3)};
  }

  settings& given_;
  plan::node& node_;
  line_settings& layer_;
};

struct operator_form {
  plan::op kind;
  int inputs;  // -1 for any number.
  void (layer_reader::*read)();
};

const operator_form& form_of(const std::string& name) {
  using plan::op;
  static const std::map<std::string, operator_form> forms = {
      {"input", {op::input, 0, &layer_reader::read_tensor}},
      {"constant", {op::constant, 0, &layer_reader::read_constant}},
      {"output", {op::output, 1, nullptr}},
      {"quantize", {op::quantize, 1, &layer_reader::read_scale}},
      {"dequantize", {op::dequantize, 1, &layer_reader::read_dequantize}},
      {"conv", {op::conv, 1, &layer_reader::read_conv}},
      {"linear", {op::linear, 1, &layer_reader::read_linear}},
      {"avg_pool", {op::avg_pool, 1, &layer_reader::read_pool}},
      {"max_pool", {op::max_pool, 1, &layer_reader::read_pool}},
      {"global_avg_pool", {op::global_avg_pool, 1, nullptr}},
      {"add", {op::elementwise, 2, &layer_reader::read_add}},
      {"relu", {op::elementwise, 1, &layer_reader::read_activation}},
      {"relu6", {op::elementwise, 1, &layer_reader::read_activation}},
      {"concatenate", {op::concatenate, -1, &layer_reader::read_concatenate}},
      {"pad", {op::pad, 1, &layer_reader::read_pad}},
      {"softmax", {op::softmax, 1, &layer_reader::read_softmax}},
      {"reshape", {op::reshape, 1, &layer_reader::read_reshape}},
      {"permute", {op::permute, 1, &layer_reader::read_permute}},
  };
  if (const auto found = forms.find(name); found != forms.end()) return found->second;
  std::string all;
  for (const auto& known : forms) all += " " + known.first;
  throw std::runtime_error("unknown operator '" + name + "'; there are:" + all);
}

void add_layer(network_file& net, int line, const words& parts) {
  const operator_form& form = form_of(parts[0]);
  plan::node& node = net.nodes.emplace_back();
  line_settings& details = net.lines.emplace_back(line_settings{line, parts[0]});
  node.kind = form.kind;

  auto next = parts.begin() + 1;
  const auto first_setting =
      std::find_if(next, parts.end(), [](const std::string& word) { return word.find('=') != std::string::npos; });
  if (form.kind != plan::op::output) {
    if (next == first_setting) throw std::runtime_error(parts[0] + " needs a name");
    node.name = net.names.emplace_back(*next++);
  }
  if (form.inputs >= 0 && first_setting - next != form.inputs) {
    throw std::runtime_error(parts[0] + " takes " + (form.kind == plan::op::output ? "" : "its own name and ") +
                             std::to_string(form.inputs) + " input(s), but has " +
                             std::to_string(first_setting - next));
  }
  for (; next != first_setting; ++next) node.add_input(net.names.emplace_back(*next));

  settings given(first_setting, parts.end());
  if (form.read != nullptr) (layer_reader(given, node, details).*form.read)();
  given.finish();
}

void check_header(const words& parts) {
  if (parts.size() != 3 || parts[0] != "tenlay" || parts[1] != "network")
    throw std::runtime_error("a network file starts with the line 'tenlay network 1'");
  if (parts[2] != "1")
    throw std::runtime_error("this is format version " + parts[2] + ", and this program reads version 1");
}

std::string text_of(const std::string& source) {
  std::string built_in = built_in_text(support::lower_case(source));
  if (!built_in.empty()) return built_in;
  std::error_code unknown;
  if (!std::filesystem::exists(source, unknown) && !unknown)
    throw std::runtime_error(
        source + ": no such file, and the built-in networks are one_conv, ds_cnn, mobilenet_v2 and resnet18");
  return support::read_text(source);
}

}  // namespace

network_file read_network_file(const std::string& source) {
  network_file net;
  net.source = source;
  bool started = false;
  for (const support::text_line& line : support::lines_of(text_of(source), source)) {
    const words parts = words_of(line.text);
    if (parts.empty()) continue;
    try {
      if (net.nodes.size() == plan::max_nodes)
        throw std::runtime_error("a network has at most " + std::to_string(plan::max_nodes) + " lines of operators");
      started ? add_layer(net, line.number, parts) : check_header(parts);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(source + ":" + std::to_string(line.number) + ": " + error.what());
    }
    started = true;
  }
  if (!started)
    throw std::runtime_error(source + ": is empty, and a network file starts with the line 'tenlay network 1'");
  return net;
}

}  // namespace lab
