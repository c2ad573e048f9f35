// The operators of `tenlay network 1`, as in docs/network_files.md. The lab's files and blobs are both read by this.
#pragma once

#include "tenlay/io/detail/network_floats.hpp"
#include "tenlay/io/detail/network_int8.hpp"
#include "tenlay/io/detail/network_moves.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

struct line_form {
  std::string_view name;
  int inputs;
  net::tensor (*for_integers)(network_line& line);
  net::tensor (*for_floats)(network_line& line);  // If null, the other serves.
};

inline constexpr line_form line_forms[] = {
    {"input", 0, on_any::input, nullptr},
    {"constant", 0, on_any::constant, nullptr},
    {"output", 1, on_any::output, nullptr},
    {"quantize", 1, on_any::quantize, nullptr},
    {"dequantize", 1, on_any::dequantize, nullptr},
    {"pad", 1, on_any::pad, nullptr},
    {"reshape", 1, on_any::reshape, nullptr},
    {"permute", 1, on_any::permute, nullptr},
    {"slice", 1, on_any::slice, nullptr},
    {"concatenate", net::any_count, on_any::concatenate, nullptr},
    {"requantize", 1, on_int8::requantize, nullptr},
    {"lookup", 1, on_int8::lookup, nullptr},
    {"convert", 1, nullptr, on_floats::convert},
    {"linear", 1, on_int8::linear, on_floats::linear},
    {"conv", 1, on_int8::conv<false>, on_floats::conv<false>},
    {"transposed_conv", 1, on_int8::conv<true>, on_floats::conv<true>},
    {"matmul", 2, on_int8::binary<net::matmul>, on_floats::matmul},
    {"avg_pool", 1, on_int8::pool<pool_kind::average>, on_floats::pool<pool_kind::average>},
    {"max_pool", 1, on_int8::pool<pool_kind::maximum>, on_floats::pool<pool_kind::maximum>},
    {"global_avg_pool", 1, on_int8::global_pool, on_floats::global_pool},
    {"resize", 1, on_int8::resize, on_floats::resize},
    {"softmax", 1, on_int8::softmax, on_floats::softmax<net::softmax_f32>},
    {"log_softmax", 1, on_int8::log_softmax, on_floats::softmax<net::log_softmax_f32>},
    {"layer_norm", 1, on_int8::layer_norm, on_floats::layer_norm},
    {"add", 2, on_int8::binary<net::add>, on_floats::binary<net::add_f32>},
    {"sub", 2, on_int8::binary<net::sub>, on_floats::binary<net::sub_f32>},
    {"mul", 2, on_int8::binary<net::mul>, on_floats::binary<net::mul_f32>},
    {"minimum", 2, on_int8::binary<net::minimum>, on_floats::binary<net::minimum_f32>},
    {"maximum", 2, on_int8::binary<net::maximum>, on_floats::binary<net::maximum_f32>},
    {"squared_difference", 2, on_int8::binary<net::squared_difference>, on_floats::binary<net::squared_difference_f32>},
    {"prelu", 2, on_int8::binary<net::prelu>, on_floats::binary<net::prelu_f32>},
    {"div", 2, nullptr, on_floats::binary<net::div_f32>},
    {"clamp", 1, on_int8::clamp, on_floats::clamp},
    {"relu", 1, on_int8::clamp, on_floats::clamp},
    {"relu6", 1, on_int8::clamp, on_floats::clamp},
    {"mean", 1, on_int8::reduce<reduction::mean>, on_floats::reduce<reduction::mean>},
    {"sum", 1, on_int8::reduce<reduction::sum>, on_floats::reduce<reduction::sum>},
    {"max", 1, on_int8::reduce<reduction::maximum>, on_floats::reduce<reduction::maximum>},
    {"min", 1, on_int8::reduce<reduction::minimum>, on_floats::reduce<reduction::minimum>},
    {"arg_max", 1, on_int8::reduce<reduction::arg_max>, on_floats::reduce<reduction::arg_max>},
    {"arg_min", 1, on_int8::reduce<reduction::arg_min>, on_floats::reduce<reduction::arg_min>},
};

/// That of each of `activation_names`.
inline constexpr line_form function_form{"", 1, on_int8::function, on_floats::function};

/// Null for a name that is no operator's.
inline const line_form* form_named(std::string_view name) noexcept {
  for (const line_form& form : line_forms) {
    if (form.name == name) return &form;
  }
  return activation_named(name).ok() ? &function_form : nullptr;
}

/// The parts of a line, which has an operator, a name unless it is an output, its inputs, and then its settings.
struct line_words {
  /// @pre there is a word.
  explicit line_words(const std::vector<std::string>& words) : operator_name(words[0]) {
    const auto first_setting = std::find_if(
        words.begin() + 1, words.end(), [](const std::string& next) { return next.find('=') != std::string::npos; });
    auto first_input = words.begin() + 1;
    if (operator_name != "output" && first_input != first_setting) name = *first_input++;
    inputs.assign(first_input, first_setting);
    settings.assign(first_setting, words.end());
  }

  /// What is wrong with its operator, its name or its number of inputs. Empty if nothing is.
  std::string fault() const {
    const line_form* const form = form_named(operator_name);
    if (form == nullptr) {
      std::set<std::string_view> names(std::begin(activation_names), std::end(activation_names));
      for (const line_form& known : line_forms) names.insert(known.name);
      std::string text = "unknown operator '" + operator_name + "'; there are:";
      for (const std::string_view known : names) text.append(" ").append(known);
      return text;
    }
    const bool is_named = operator_name != "output";
    if (is_named && name.empty()) return operator_name + " needs a name";
    const bool takes_any = form->inputs == net::any_count;
    if (takes_any ? !inputs.empty() : listed(inputs).size() == form->inputs) return {};
    return operator_name + " takes " + (is_named ? "its own name and " : "") +
           (takes_any ? "1 or more" : std::to_string(form->inputs)) + " input(s), but has " +
           std::to_string(inputs.size());
  }

  std::string operator_name, name;
  std::vector<std::string> inputs, settings;
};

/// If it fails, `line.given` says why. @pre its words have no fault.
inline net::tensor add_line(network_line& line) {
  const line_form& form = *form_named(line.operator_name);
  const bool is_float = !line.inputs.empty() && is_narrow_float(facts_of(line).type);
  const auto add = is_float && form.for_floats != nullptr ? form.for_floats : form.for_integers;
  if (add == nullptr) line.given.refuse("needs f32 inputs, or bf16 ones");
  const net::tensor made = add != nullptr ? add(line) : net::tensor{};
  line.given.finish();
  return made;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
