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

bool succeeded(const status& outcome) {
  if (outcome.ok()) return true;
  board::print(outcome.message().data());  // A literal, so it is terminated.
  report(": error ", static_cast<int>(outcome.code()));
  return false;
}

bool check_output(const model& chain, const std::int8_t* output) {
  const index_t count = chain.end()[-1].output.count();
  if (chain.layer_count > 1 && count == chain.end()[-1].output.channels) {
    board::print("logits:");
    for (index_t i = 0; i < count; ++i) board::print(" "), board::print(output[i]);
    report("\nclass: ", std::max_element(output, output + count) - output);
  }
  const bool matches = std::equal(output, output + count, chain.expected_output);
  board::print(matches ? "output: as expected\n" : "output: WRONG\n");
  return matches;
}

template <const model& Model>
network<Model> arena;

template <const model& Model>
[[gnu::noinline]] bool try_model() {
  for (const char* const text : {"model: ", Model.name, "\n"}) board::print(text);
  if (!succeeded(arena<Model>.prepare())) return false;
  std::copy_n(Model.sample_input, Model.layers[0].input.count(), arena<Model>.input());
  board::start_counting();
  if (!succeeded(arena<Model>.infer())) return false;
  report("instructions: ", board::instructions_counted());
  report("arena bytes: ", sizeof(arena<Model>));
  return check_output(Model, arena<Model>.output());
}

template <const model&... Models>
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
