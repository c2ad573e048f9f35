// Runs each embedded model once, and reports its output and what it cost.
#include <algorithm>

#include "embedded_models.hpp"
#include "examples/cortex_m/board.hpp"

namespace firmware {
namespace {

void report(const char* label, std::int32_t number) {
  board::print(label);
  board::print(number);
  board::print("\n");
}

bool succeeded(const tenlay::status& outcome) {
  if (outcome.ok()) return true;
  board::print(outcome.message().data());  // A literal, so it is terminated.
  report(": error ", static_cast<int>(outcome.code()));
  return false;
}

bool check_output(const schedule& planned, const std::int8_t* output, const std::int8_t* expected) {
  const tenlay::any_const_view& last = planned.outputs.begin()->view;
  const tenlay::index_t count = last.element_count();
  if (planned.steps.size() > 1 && count == last.size(1)) {
    board::print("logits:");
    for (tenlay::index_t i = 0; i < count; ++i) board::print(" "), board::print(output[i]);
    report("\nclass: ", std::max_element(output, output + count) - output);
  }
  const bool matches = std::equal(output, output + count, expected);
  board::print(matches ? "output: as expected\n" : "output: WRONG\n");
  return matches;
}

/// All the RAM of a model. Its weights and its schedule stay in flash.
template <class Model>
struct memory {
  std::byte operators[*Model::runner::storage_bytes_in_place(Model::planned.layers)];
  alignas(4) std::int8_t arena[Model::planned.scratch_bytes()];
};

template <class Model>
memory<Model> ram;

template <class Model>
[[gnu::noinline]] bool try_model() {
  for (const char* const text : {"model: ", Model::name, "\n"}) board::print(text);
  constexpr const schedule& planned = Model::planned;
  auto& [operators, arena] = ram<Model>;
  const auto runner = Model::runner::create_in_place(planned.layers, {operators, sizeof(operators)});
  if (!succeeded(runner.status())) return false;

  constexpr tenlay::index_t input_bytes = planned.inputs[0].view.element_count();
  std::copy_n(Model::sample_input, input_bytes, arena + planned.inputs.begin()->offset);
  board::start_counting();
  if (!succeeded(runner->run(planned, {arena, sizeof(arena)}))) return false;
  report("instructions: ", board::instructions_counted());
  report("arena bytes: ", sizeof(ram<Model>) + sizeof(*runner));
  return check_output(planned, arena + planned.outputs.begin()->offset, Model::expected_output);
}

template <class... Models>
bool try_each(model_list<Models...> /*models*/) {
  int failures = 0;
  ((failures += try_model<Models>() ? 0 : 1), ...);
  report("stack bytes: ", board::stack_bytes());
  report("code bytes: ", board::code_bytes());
  return failures == 0;
}

}  // namespace
}  // namespace firmware

bool run_firmware() { return firmware::try_each(firmware::embedded_models()); }
