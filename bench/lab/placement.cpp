#include "bench/lab/placement.hpp"

#include <algorithm>
#include <cmath>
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

namespace {

/// Float layers add in an order that can depend on the strategy, so only a gross difference is a fault. Integers that
/// are made from their results, such as positions, can differ by any amount.
bool agree_but_for_rounding(const tenlay::any_const_view& found, const tenlay::any_const_view& first) {
  if (found.dtype() != tenlay::dtype::f32) return true;
  const auto* const ours = static_cast<const float*>(found.data());
  const auto* const theirs = static_cast<const float*>(first.data());
  float largest = 0;
  float difference = 0;
  for (tenlay::index_t i = 0; i < found.element_count(); ++i) {
    if (std::isnan(ours[i]) != std::isnan(theirs[i])) return false;
    if (!std::isfinite(theirs[i])) continue;
    largest = std::max(largest, std::abs(theirs[i]));
    difference = std::max(difference, std::abs(ours[i] - theirs[i]));
  }
  return difference <= 0.01F * std::max(largest, 0.01F);
}

}  // namespace

void check_agreement(std::vector<any_tensor>& first, std::vector<any_tensor> outputs, const placement& placed) {
  const bool rounds = placed.subject().first_on_floats() != plan::none;
  const std::vector<bool> from_floats = placed.subject().outputs_from_floats();
  for (std::size_t i = 0; i < first.size(); ++i) {
    const tenlay::any_view found = outputs[i].view();
    const auto bytes = static_cast<std::size_t>(found.element_count() * size_of(found.dtype()));
    if (std::memcmp(found.data(), first[i].view().data(), bytes) == 0 ||
        (rounds && from_floats[i] && agree_but_for_rounding(found, first[i])))
      continue;
    throw std::runtime_error("output " + std::to_string(i) + " differs under " +
                             std::string(name_of(placed.strategy())) + ", which is a fault in tenlay");
  }
  if (first.empty()) first = std::move(outputs);
}

}  // namespace lab
