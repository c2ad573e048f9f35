// Runs the model on the file `arena`, and writes that back, with what each step cost.
#include "bench/lab/firmware/figures.hpp"
#include "examples/cortex_m/board.hpp"
#include "model.hpp"

namespace {

tenlay::net::arena_for<model> arena;

struct {
  lab::firmware_figures whole;
  lab::step_figures steps[model::steps.count + 1];
} figures;

}  // namespace

int main() {
  if (!board::read_file("arena", arena.bytes, model::arena_bytes)) return 1;
  for (int i = 0; i < model::steps.count; ++i) {
    board::forget_stack();
    const std::uint64_t start = board::ticks();
    const tenlay::errc outcome = model::steps.run(arena, i, i + 1).code();
    figures.steps[i] = {board::ticks() - start, board::stack_bytes()};
    if (outcome == tenlay::errc::ok) continue;
    board::print("error in step ");
    board::print(i);
    return 1;
  }
  const board::flash_use flash = board::flash_bytes();
  figures.whole = {board::known_instructions, board::known_ticks(), flash.runtime + flash.code, flash.constants};
  const bool saved = board::write_file("arena", arena.bytes, model::arena_bytes) &&
                     board::write_file("figures", &figures, sizeof(figures));
  return saved ? 0 : 1;
}
