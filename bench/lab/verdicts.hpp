// Where a target would put each operator of a model, and what it says about a plan's layout copies.
#pragma once

#include <tenlay/plan.hpp>
#include <tenlay/plan/delegation.hpp>

#include <map>
#include <optional>

#include "bench/lab/finding.hpp"
#include "bench/lab/model.hpp"

namespace lab {

class verdicts {
 public:
  /// @param asked A .tflite file goes to its `:tflite` form, if it has one.
  verdicts(const model& subject, const tenlay::target& asked);

  std::string name() const { return std::string(toolchain_->name); }

  /// That on the operator which the step comes from, or on a layout copy as a permute. Nothing if there is no rule.
  std::optional<tenlay::verdict> on(const tenlay::plan::network_plan<>& made, const tenlay::plan::step& step) const;

  /// For each of the outline's operations.
  const tenlay::plan::delegation& placed() const { return placed_; }

  /// Of the model's operators.
  std::int64_t count_of(tenlay::outcome answer) const;

  /// The partitions and what stays on the CPU, also by any other route to the same hardware. Then the copies of
  /// `made` that the target refuses.
  std::vector<finding> summaries(const tenlay::plan::network_plan<>& made) const;

  finding every_operator() const;

 private:
  finding summary() const;
  std::vector<std::string> row_of(std::size_t operation) const;

  const model* subject_;
  const tenlay::target* toolchain_;
  tenlay::plan::delegation placed_;
  std::map<int, std::optional<tenlay::verdict>> by_origin_;
};

/// Nothing if `asked` is null.
std::optional<verdicts> verdicts_on(const model& subject, const tenlay::target* asked);

std::string verdict_text(const std::optional<tenlay::verdict>& answer);

}  // namespace lab
