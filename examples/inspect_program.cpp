// Prints what an ExecuTorch program declares, and what a bundle stores.
#include <tenlay/io/bundle_read.hpp>
#include <tenlay/io/suite_check.hpp>

#include <cstdio>
#include <string>

#include "support/command_line.hpp"
#include "support/must.hpp"
#include "support/text.hpp"

using namespace tenlay;
using support::must;
using support::printable;

namespace {

template <class List>
std::string joined(const List& values) {
  return printable(support::joined(values, ","));
}

std::string tensor_text(dtype type, const dims& sizes, const std::string& order) {
  const std::string name = size_of(type) == 0 ? std::to_string(static_cast<int>(type)) : std::string(name_of(type));
  return "tensor dtype=" + name + " sizes=" + joined(sizes) + " dim_order=" + order;
}

template <class Value>
std::string scalar_text(const Value& value) {
  const std::string kind(name_of(value.kind));
  char real[32];
  std::snprintf(real, sizeof(real), "%.17g", value.real);
  if (value.kind == value_kind::real) return kind + " value=" + real;
  if (value.kind == value_kind::boolean) return kind + (value.integer != 0 ? " value=true" : " value=false");
  return value.kind == value_kind::integer ? kind + " value=" + std::to_string(value.integer) : kind;
}

std::string slot_text(const slot_info& slot) {
  if (slot.kind != value_kind::tensor) return scalar_text(slot);
  const char* const shapes[] = {"static", "bounded", "unbounded"};
  return tensor_text(slot.type, slot.sizes, slot.has_dim_order() ? joined(slot.order) : "missing") +
         " shape=" + shapes[static_cast<int>(slot.dynamism)] +
         (slot.order_is_ambiguous() ? "  ambiguous: contiguous and channels-last lie alike" : "");
}

/// @param slot Null if the program has none for it.
std::string value_text(const test_value& value, const slot_info* slot) {
  if (value.kind != value_kind::tensor) return scalar_text(value);
  const any_const_view& tensor = value.tensor;
  std::string text = tensor_text(tensor.dtype(), tensor.sizes(), joined(tensor.dim_order()));
  if (slot == nullptr || slot->order.size() != tensor.rank() || slot->order == tensor.dim_order()) return text;
  const bool alike = orders_equivalent(tensor.sizes(), slot->order, tensor.dim_order());
  return text + "  disagrees with its slot's order " + joined(slot->order) +
         (alike ? ", though only on axes of size 1" : ": the elements would be scrambled");
}

void print_program(const program_info& program) {
  for (const method_info& method : program.methods) {
    std::printf("method %s\n", printable(method.name).c_str());
    for (std::size_t i = 0; i < method.inputs.size(); ++i)
      std::printf("  input %zu: %s\n", i, slot_text(method.inputs[i]).c_str());
    for (std::size_t i = 0; i < method.outputs.size(); ++i)
      std::printf("  output %zu: %s\n", i, slot_text(method.outputs[i]).c_str());
    const auto list = [](const char* label, const auto& values) {
      std::printf("  %s: %s\n", label, values.empty() ? "none" : joined(values).c_str());
    };
    list("arena bytes", method.arena_bytes);
    list("operators", method.operators);
    list("delegates", method.delegates);
  }
}

void print_suites(const bundle& stored) {
  const method_info unknown;
  const detail::method_index methods(stored.program);
  for (const test_suite& suite : stored.suites) {
    const method_info* const found = methods.find(suite.method);
    const method_info& method = found == nullptr ? unknown : *found;
    for (std::size_t number = 0; number < suite.cases.size(); ++number) {
      std::printf("method %s, case %zu\n", printable(suite.method).c_str(), number);
      const auto side = [](const char* label, const std::vector<test_value>& values,
                           const std::vector<slot_info>& slots) {
        for (std::size_t i = 0; i < values.size(); ++i)
          std::printf("  %s %zu: %s\n", label, i,
                      value_text(values[i], i < slots.size() ? &slots[i] : nullptr).c_str());
      };
      side("input", suite.cases[number].inputs, method.inputs);
      side("expected output", suite.cases[number].expected_outputs, method.outputs);
    }
  }
  const bundle_status fits = check_suites(stored.program, stored.suites);
  if (!fits.ok()) std::printf("warning: %s\n", printable(fits.text()).c_str());
}

/// By its identifier, whatever its name.
bool is_bundle(const std::string& path) {
  detail::input_file file;
  char start[6] = {};
  return file.open(path.c_str()).ok() && file.read(start, sizeof(start)) == sizeof(start) && start[4] == 'B' &&
         start[5] == 'P';
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors("inspect_program", [&] {
    std::string path;
    support::command_line line("inspect_program", "Prints what a program declares, and what a bundle stores.");
    line.required("FILE", "An ExecuTorch program (.pte) or bundle (.bpte)", path);
    if (!line.parse({argv + 1, argv + argc})) return 0;

    if (is_bundle(path)) {
      const bundle stored = must(read_bundle(path.c_str()), path);
      print_program(stored.program);
      print_suites(stored);
    } else {
      print_program(must(read_program(path.c_str()), path));
    }
    return 0;
  });
}
