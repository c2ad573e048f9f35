#include "bench/lab/placement.hpp"

#include <cstring>

#include "bench/lab/limits.hpp"
#include "bench/lab/values.hpp"
#include "support/must.hpp"

namespace lab {

namespace plan = tenlay::plan;
using support::must;
using tenlay::any_tensor;

std::int64_t placement::greedy_arena_bytes() const {
  std::vector<plan::buffer> buffers(plan().buffers().begin(), plan().buffers().end());
  return must(plan::place_buffers(buffers.data(), buffers.size(), plan::memory_planner::greedy, alignment())).bytes;
}

any_tensor placement::make_arena() const {
  check_arena(*model_, plan().arena_bytes());
  any_tensor arena = make_tensor(tenlay::dtype::u8, {planned_.scratch_bytes()});
  std::memset(arena.view().data(), 0xA5 + static_cast<int>(strategy()), planned_.scratch_bytes());
  return arena;
}

void placement::load_inputs(tenlay::scratch arena) const {
  int index = 0;
  for (const any_tensor& values : model_->inputs) must(tenlay::copy(values, must(planned_.input(index++, arena))));
}

std::vector<any_tensor> placement::outputs(tenlay::scratch arena) const {
  std::vector<any_tensor> all;
  for (int i = 0; i < plan().outputs().size(); ++i) {
    const tenlay::any_const_view found = must(planned_.output(i, arena));
    must(tenlay::copy(found, all.emplace_back(make_tensor(found.dtype(), found.sizes()))));
  }
  return all;
}

tenlay::scratch as_arena(any_tensor& memory) {
  return {memory.view().data(), static_cast<std::size_t>(memory.view().element_count())};
}

}  // namespace lab
