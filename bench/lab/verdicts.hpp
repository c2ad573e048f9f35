// What a delegate says about each step of a plan.
#pragma once

#include <tenlay/delegate/verdict.hpp>
#include <tenlay/plan.hpp>

#include <optional>

#include "bench/lab/model.hpp"

namespace lab {

/// Throws for a name that is no target's.
void check_target(const std::string& target);

/// Nothing, if the target has no rule for this kind of step.
std::optional<tenlay::verdict> verdict_on(const std::string& target, const model& subject,
                                          const tenlay::plan::network_plan<>& made, const tenlay::plan::step& step);

}  // namespace lab
