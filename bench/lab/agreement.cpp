#include "bench/lab/agreement.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace lab {
namespace {

namespace plan = tenlay::plan;
using tenlay::any_tensor;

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
