#include "bench/lab/verdicts.hpp"

#include <tenlay/interop/ostream.hpp>
#include <tenlay/plan/explicit_transposes.hpp>

#include "support/must.hpp"
#include "support/text.hpp"
#include "support/ways_round.hpp"

namespace lab {
namespace {

using namespace tenlay;
using std::to_string;

const target* form_of(const target& plain, const std::string& form) {
  return target_named(std::string(plain.name) + ":" + form);
}

std::string counted(std::int64_t count, const std::string& thing) {
  return to_string(count) + " " + thing + (count == 1 ? "" : "s");
}

/// As a transpose of contiguous memory.
permute_spec as_permute(const plan::network_plan<>& made, const plan::step& copy) {
  const plan::planned_tensor& from = made.tensors()[copy.inputs[0]];
  return {{detail::gathered(from.sizes, from.order()), from.type},
          *permutation_between(from.order(), made.tensors()[copy.output].order())};
}

std::string with_ways_round(const std::optional<verdict>& answer, const any_spec& spec, const target& toolchain) {
  const auto* const permute = std::get_if<permute_spec>(&spec);
  if (permute == nullptr) return verdict_text(answer);
  const support::ways_round ways(*permute, toolchain);
  return verdict_text(answer) + (ways.merge.empty() ? "" : ". By plan_merge: " + ways.merge) +
         (ways.split.empty() ? "" : ". By plan_split: " + ways.split);
}

}  // namespace

verdicts::verdicts(const model& subject, const target& asked)
    : subject_(&subject),
      toolchain_(subject.outline.is_tflite && form_of(asked, "tflite") != nullptr ? form_of(asked, "tflite") : &asked),
      placed_(support::must(plan::delegation_of(subject.outline, *toolchain_), subject.source)) {
  for (std::size_t i = 0; i < placed_.operations.size(); ++i) {
    const std::optional<verdict>& answer = placed_.operations[i].answer;
    std::optional<verdict>& worst = by_origin_.emplace(subject.outline.operations[i].origin, answer).first->second;
    worst = worst && answer ? std::optional(*worst & *answer) : std::nullopt;
  }
}

std::optional<verdict> verdicts::on(const plan::network_plan<>& made, const plan::step& step) const {
  if (step.kind == plan::op::layout_copy) return check_on(*toolchain_, as_permute(made, step));
  const auto found = by_origin_.find(subject_->network.facts({step.node}).origin);
  return found == by_origin_.end() ? std::nullopt : found->second;
}

std::int64_t verdicts::count_of(outcome answer) const {
  return std::count_if(placed_.operations.begin(), placed_.operations.end(),
                       [&](const auto& next) { return next.answer && next.answer->outcome() == answer; });
}

std::vector<std::string> verdicts::row_of(std::size_t operation) const {
  const plan::operation& own = subject_->outline.operations[operation];
  return {to_string(own.origin), shortened(support::printable(own.name)), support::printable(own.operator_name),
          with_ways_round(placed_.operations[operation].answer, own.spec, *toolchain_)};
}

finding verdicts::summary() const {
  cells rows{{subject_->place_header(), "layer", "operator", "why it stays on the CPU"}};
  std::string fatal;
  for (std::size_t i = 0; i < placed_.operations.size(); ++i) {
    const plan::delegated_operation& placed = placed_.operations[i];
    if (!placed.accepted()) rows.push_back(row_of(i));
    if (placed.stops_toolchain) fatal += (fatal.empty() ? "" : ", ") + rows.back()[0];
  }
  std::string title =
      name() + " (" + std::string(toolchain_->meaning) + ") takes " + to_string(count_of(outcome::accepted)) + " of " +
      counted(static_cast<std::int64_t>(placed_.operations.size()), "operator") + ", in " +
      counted(placed_.partitions, "partition") + ". Bytes that cross: " + to_string(placed_.crossing_bytes) + ".";
  if (!fatal.empty()) {
    title += " But as the model stands the toolchain fails, at " + rows[0][0] + " " + fatal + ".";
  } else if (toolchain_ == target_named("cortex-m:explicit") && !subject_->outline.is_tflite) {
    const result<int> transposes = plan::explicit_layout_transposes(subject_->outline);
    const status& why = transposes.status();
    if (why.code() != errc::unsupported) support::must(why, subject_->source);  // Only that one names an operation.
    title += transposes ? " It adds " + counted(*transposes, "transpose") + "."
                        : " Its transposes are not counted: '" + row_of(static_cast<std::size_t>(why.node()))[1] +
                              "' " + std::string(why.message()) + ".";
  }
  return {title, rows.size() == 1 ? cells() : rows, 4};
}

std::vector<finding> verdicts::summaries(const plan::network_plan<>& made) const {
  std::vector<finding> all{summary()};
  if (subject_->outline.is_tflite) return all;
  for (const char* const route : {"executorch", "explicit"}) {
    if (const target* const other = form_of(*toolchain_, route)) all.push_back(verdicts(*subject_, *other).summary());
  }
  cells copies{{"layer", "operator", "verdict"}};
  for (const plan::step& step : made.steps()) {
    if (step.kind != plan::op::layout_copy) continue;
    const std::optional<verdict> answer = on(made, step);
    if (answer->accepted()) continue;
    copies.push_back({shortened(support::printable(subject_->node(step.node).name)), "layout copy",
                      with_ways_round(answer, as_permute(made, step), *toolchain_)});
  }
  if (copies.size() > 1)
    all.push_back({"With NCHW inputs and outputs, " + name() + " refuses these copies.", copies, 3});
  return all;
}

finding verdicts::every_operator() const {
  cells rows{{subject_->place_header(), "layer", "operator", "partition", "verdict"}};
  for (std::size_t i = 0; i < placed_.operations.size(); ++i) {
    const plan::delegated_operation& placed = placed_.operations[i];
    const char* const elsewhere = placed.accepted() ? "none" : "cpu";
    std::vector<std::string>& row = rows.emplace_back(row_of(i));
    row.insert(row.end() - 1, placed.partition < 0 ? elsewhere : to_string(placed.partition));
  }
  return {"Each operator under " + name() + ":", rows, 5};
}

std::optional<verdicts> verdicts_on(const model& subject, const target* asked) {
  return asked == nullptr ? std::nullopt : std::optional(verdicts(subject, *asked));
}

std::string verdict_text(const std::optional<verdict>& answer) {
  return answer ? tenlay::to_string(*answer) : "no rule";
}

}  // namespace lab
