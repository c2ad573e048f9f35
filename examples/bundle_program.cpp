// Makes an ExecuTorch test bundle from a program and .npy files.
#include <tenlay/io.hpp>
#include <tenlay/ops/convert.hpp>

#include <algorithm>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <optional>

#include "examples/support/must.hpp"
#include "examples/support/settings.hpp"
#include "examples/support/text.hpp"

using namespace tenlay;
using support::must;

namespace {

constexpr const char* usage =
    R"(usage: bundle_program PROGRAM.pte BUNDLE.bpte [--method NAME] --input VALUE... [--expected FILE.npy...]

  --input VALUE...     a .npy file of the logical tensor, or for a scalar a number, true or false
  --expected FILE...   one for each output, or none
  --case               starts another test case
  --method NAME        starts another method's cases (forward, or the only method)

example: bundle_program add.pte add.bpte --input x.npy y.npy 1.0 --expected sum.npy
)";

test_value scalar_from(const std::string& word, value_kind kind) {
  if (kind == value_kind::integer) return must(support::parse_integer(word), "'" + word + "'");
  if (kind == value_kind::real) {
    if (const std::optional<double> real = support::parse_real(word)) return *real;
    throw std::runtime_error("'" + word + "': is not a number");
  }
  if (word == "true" || word == "True" || word == "1") return true;
  if (word == "false" || word == "False" || word == "0") return false;
  throw std::runtime_error("'" + word + "': is not true or false");
}

class suite_builder {
 public:
  suite_builder(const std::string& program_path, std::string bundle_path)
      : program_(must(read_program(program_path.c_str()), program_path)), bundle_path_(std::move(bundle_path)) {
    check_is_kept(program_path);
  }

  void start_method(const std::string& name) {
    if (program_.find(name) == nullptr) {
      std::string all;
      for (const method_info& method : program_.methods) all += " " + method.name;
      throw std::runtime_error("method '" + name + "': the program has no such method; there are:" + all);
    }
    const auto known =
        std::find_if(suites_.begin(), suites_.end(), [&](const test_suite& suite) { return suite.method == name; });
    suite_ = known != suites_.end() ? &*known : &suites_.emplace_back(test_suite{name, {}});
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
    const method_info& method = *program_.find(suite_->method);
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

  void check_is_kept(const std::string& path) const {
    std::error_code absent;
    if (std::filesystem::equivalent(path, bundle_path_, absent))
      throw std::runtime_error("the bundle would overwrite " + path);
  }

  test_value value_from(const std::string& word, const slot_info& slot) {
    if (slot.kind == value_kind::integer || slot.kind == value_kind::real || slot.kind == value_kind::boolean)
      return scalar_from(word, slot.kind);
    check_is_kept(word);
    const any_const_view array = arrays_.emplace_back(must(read_npy(word.c_str()), word));
    if (slot.type != dtype::bf16 || array.dtype() != dtype::f32) return array;
    // NumPy has no bf16.
    any_tensor& narrow = arrays_.emplace_back(must(any_tensor::create(dtype::bf16, array.sizes(), array.dim_order())));
    must(convert(array, narrow), word);
    return narrow;
  }

  program_info program_;
  std::string bundle_path_;
  std::vector<test_suite> suites_;
  test_suite* suite_ = nullptr;
  bool case_is_implied_ = false;
  std::deque<any_tensor> arrays_;
};

void make_bundle(const std::vector<std::string>& words) {
  if (words.size() < 2 || words[0].rfind("--", 0) == 0 || words[1].rfind("--", 0) == 0)
    throw std::runtime_error(std::string("needs a program and the bundle to write\n") + usage);
  suite_builder builder(words[0], words[1]);
  std::string option;
  for (auto word = words.begin() + 2; word != words.end(); ++word) {
    if (word->rfind("--", 0) == 0) {
      option = *word;
      if (option != "--case" && option != "--method" && option != "--input" && option != "--expected")
        throw std::runtime_error("unknown option '" + option + "'; see --help");
      if (option == "--case") {
        builder.start_case();
      } else if (word + 1 == words.end() || word[1].rfind("--", 0) == 0) {
        throw std::runtime_error(option + " needs a value");
      } else if (option == "--method") {
        builder.start_method(*++word);
      }
    } else if (option == "--input" || option == "--expected") {
      builder.add(*word, option == "--input");
    } else {
      throw std::runtime_error("'" + *word + "' needs --input or --expected before it");
    }
  }
  const bundle_status written = write_bundle(words[1].c_str(), words[0].c_str(), builder.finish());
  if (!written.ok()) throw std::runtime_error(written.text());
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors("bundle_program", [&] {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (!words.empty() && (words[0] == "--help" || words[0] == "-h")) {
      std::fputs(usage, stdout);
    } else {
      make_bundle(words);
    }
    return 0;
  });
}
