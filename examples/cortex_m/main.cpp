// Runs each embedded model on its sample, all in one arena, and reports its output and what it cost.
#include <algorithm>
#include <cstring>

#include "examples/cortex_m/board.hpp"
#include "sample.hpp"

namespace {

using tenlay::net::sample;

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

template <class Model>
void report_class(const void* /*arena*/) {}

/// For a model of several layers whose one output is a row of int8.
template <class Model, class Arena, class View = typename decltype(Model::output)::view_type>
void report_class(Arena* arena) {
  if constexpr (std::is_same_v<typename View::value_type, std::int8_t> && View::rank > 0) {
    const View logits = Model::output(*arena);
    const tenlay::index_t count = logits.element_count();
    if (Model::steps.count < 2 || count != logits.size(View::rank - 1)) return;
    board::print("logits:");
    for (tenlay::index_t i = 0; i < count; ++i) board::print(" "), board::print(logits.data()[i]);
    report("\nclass: ", std::max_element(logits.data(), logits.data() + count) - logits.data());
  }
}

template <class Model, class Arena>
[[gnu::noinline]] bool try_model(Arena& arena) {
  for (const char* const text : {"model: ", Model::name, "\n"}) board::print(text);
  for (const sample& input : Model::sample_inputs)
    std::memcpy(arena.bytes + input.offset, input.values, static_cast<std::size_t>(input.bytes));
  const std::uint64_t start = board::ticks();
  if (!succeeded(Model::run(arena))) return false;
  report("instructions: ", board::instructions_since(start));
  report("arena bytes: ", Model::arena_bytes);
  report_class<Model>(&arena);

  const bool matches =
      std::all_of(Model::sample_outputs.begin(), Model::sample_outputs.end(), [&](const sample& output) {
        return std::memcmp(arena.bytes + output.offset, output.values, static_cast<std::size_t>(output.bytes)) == 0;
      });
  board::print(matches ? "output: as expected\n" : "output: WRONG\n");
  return matches;
}

template <class... Models>
int failures_of(tenlay::net::model_list<Models...> /*models*/) {
  static tenlay::net::arena_for<Models...> arena;
  int failures = 0;
  ((failures += try_model<Models>(arena) ? 0 : 1), ...);
  return failures;
}

}  // namespace

int main() {
  const int failures = failures_of(sample_model_list());
  report("stack bytes: ", board::stack_bytes());
  report("code bytes: ", board::flash_bytes().code);
  return failures;
}
