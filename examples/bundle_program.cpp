// Makes an ExecuTorch test bundle from a program and .npy files.
#include <tenlay/io.hpp>
#include <tenlay/ops/convert.hpp>

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "support/command_line.hpp"
#include "support/input_files.hpp"
#include "support/must.hpp"
#include "support/text.hpp"

using namespace tenlay;
using support::must;

namespace {

test_value scalar_from(const std::string& word, value_kind kind) {
  if (kind == value_kind::integer) return must(support::parse_integer(word), "'" + word + "'");
  if (kind == value_kind::real) return must(support::parse_real(word), "'" + word + "'");
  if (word == "true" || word == "True" || word == "1") return true;
  if (word == "false" || word == "False" || word == "0") return false;
  throw std::runtime_error("'" + word + "': is not true or false");
}

class suite_builder {
 public:
  suite_builder(const std::string& program_path, support::input_files& inputs)
      : program_(must(read_program(program_path.c_str()), program_path)), methods_(program_), inputs_(inputs) {
    inputs_.add(program_path);
  }

  void start_method(const std::string& name) {
    method_ = methods_.find(name);
    if (method_ == nullptr) {
      std::string all;
      for (const method_info& method : program_.methods) all += " " + method.name;
      throw std::runtime_error("method '" + name + "': the program has no such method; there are:" + all);
    }
    const auto [place, is_new] = places_.emplace(name, suites_.size());
    suite_ = is_new ? &suites_.emplace_back(test_suite{name, {}}) : &suites_[place->second];
    suite_->cases.emplace_back();
    case_is_implied_ = true;
  }

  /// The first case of a method needs no `--case`, and may have one.
  void start_case() {
    start_if_need_be();
    if (!case_is_implied_) suite_->cases.emplace_back();
    case_is_implied_ = false;
  }

  void add(const std::string& word, bool is_input) {
    start_if_need_be();
    case_is_implied_ = false;
    const method_info& method = *method_;
    const std::vector<slot_info>& slots = is_input ? method.inputs : method.outputs;
    std::vector<test_value>& values = is_input ? suite_->cases.back().inputs : suite_->cases.back().expected_outputs;
    try {
      if (values.size() == slots.size())
        throw std::runtime_error("the method has only " + std::to_string(slots.size()) +
                                 "; --case starts another case");
      values.push_back(value_from(word, slots[values.size()]));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error("method '" + method.name + "', case " + std::to_string(suite_->cases.size() - 1) +
                               (is_input ? ", input " : ", expected output ") + std::to_string(values.size()) + ": " +
                               error.what());
    }
  }

  const std::vector<test_suite>& finish() {
    start_if_need_be();
    return suites_;
  }

 private:
  void start_if_need_be() {
    if (suite_ == nullptr) start_method(program_.methods.size() == 1 ? program_.methods[0].name : "forward");
  }

  test_value value_from(const std::string& word, const slot_info& slot) {
    if (slot.kind == value_kind::integer || slot.kind == value_kind::real || slot.kind == value_kind::boolean)
      return scalar_from(word, slot.kind);
    inputs_.add(word);
    const any_const_view array = arrays_.emplace_back(must(read_npy(word.c_str()), word));
    if (slot.type != dtype::bf16 || array.dtype() != dtype::f32) return array;
    // NumPy has no bf16.
    any_tensor& narrow = arrays_.emplace_back(must(any_tensor::create(dtype::bf16, array.sizes(), array.dim_order())));
    must(convert(array, narrow), word);
    return narrow;
  }

  program_info program_;
  detail::method_index methods_;
  support::input_files& inputs_;
  std::vector<test_suite> suites_;
  std::map<std::string, std::size_t> places_;  // In `suites_`, by method.
  const method_info* method_ = nullptr;
  test_suite* suite_ = nullptr;
  bool case_is_implied_ = false;
  std::deque<any_tensor> arrays_;
};

struct request {
  std::string program, bundle;
  std::vector<std::function<void(suite_builder&)>> steps;  // One for each option's value, in their order.
};

/// Empty if it printed the help.
std::optional<request> parse_request(std::vector<std::string> words) {
  request given;
  const auto add_value = [&given](bool is_input) {
    return [&given, is_input](const std::string& word) {
      given.steps.emplace_back([word, is_input](suite_builder& builder) { builder.add(word, is_input); });
    };
  };
  support::command_line line("bundle_program", "Makes an ExecuTorch test bundle from a program and .npy files.",
                             "example: bundle_program add.pte add.bpte --input x.npy y.npy 1.0 --expected sum.npy");
  line.required("PROGRAM", "The .pte file", given.program);
  line.required("BUNDLE", "The .bpte file to write", given.bundle);
  line.list("--input", "VALUE", "A .npy file of the logical tensor, or a number, true or false", add_value(true));
  line.list("--expected", "FILE", "A .npy file for each output, or for none", add_value(false));
  line.flag("--case", "Starts another test case", [&] { given.steps.emplace_back(&suite_builder::start_case); });
  line.option("--method", "NAME", "Starts another method's cases (forward, or the only method)",
              [&](const std::string& name) {
                given.steps.emplace_back([name](suite_builder& builder) { builder.start_method(name); });
              });

  // A mask's usual value would pass for an option, and this number rounds to it.
  std::replace(words.begin(), words.end(), std::string("-inf"), std::string("-1e999"));
  if (!line.parse(words)) return std::nullopt;
  return given;
}

void make_bundle(const request& given) {
  support::input_files inputs;
  suite_builder builder(given.program, inputs);
  for (const auto& step : given.steps) step(builder);
  inputs.check_output(given.bundle);
  const bundle_status written = write_bundle(given.bundle.c_str(), given.program.c_str(), builder.finish());
  if (!written.ok()) throw std::runtime_error(written.text());
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors("bundle_program", [&] {
    if (const std::optional<request> given = parse_request({argv + 1, argv + argc})) make_bundle(*given);
    return 0;
  });
}
