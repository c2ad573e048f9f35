#include "examples/python/native/reports.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "bench/lab/report.hpp"
#include "support/text.hpp"

namespace python {
namespace {

namespace net = tenlay::net;
namespace plan = tenlay::plan;
using tenlay::dtype;

nb::tuple as_tuple(const tenlay::dims& numbers) {
  nb::list all;
  for (const std::int64_t number : numbers) all.append(number);
  return nb::tuple(all);
}

/// Such as "float32" for f32.
std::string numpy_name(dtype type) {
  const std::string own(name_of(type));
  const std::string kind = own.substr(0, own.find_first_of("0123456789"));
  const char* const stem = kind == "u" ? "uint" : kind == "i" ? "int" : kind == "f" ? "float" : "bfloat";
  return kind == own ? own : (kind == "c" ? "complex" : stem) + own.substr(kind.size());
}

nb::list steps_of(const lab::trial& planned, const net::runner& operators) {
  const lab::strategy_report named = lab::report_on(planned, std::nullopt);
  nb::list all;
  for (const plan::step& step : planned.plan().steps()) {
    const lab::step_report& own = named.steps[all.size()];
    const plan::planned_tensor& output = planned.plan().tensors()[step.output];
    nb::dict row;
    row["name"] = lenient_text(own.name);
    row["operator"] = lenient_text(own.operator_name);
    row["kernel"] = own.is_copy ? std::string_view("") : operators.kernel_name(step.node);
    row["shape"] = as_tuple(output.sizes);
    row["dtype"] = numpy_name(output.type);
    row["channels_last"] = output.channels_last;
    all.append(row);
  }
  return all;
}

}  // namespace

nb::list sides_of(const net::network& network, plan::op kind) {
  nb::list all;
  for (int i = 0; i < network.nodes().size(); ++i) {
    const plan::node& node = network.nodes()[i];
    if (node.kind != kind) continue;
    const net::node_facts& facts = network.facts({i});
    nb::dict side;
    side["name"] = lenient_text(kind == plan::op::input ? node.name : node.inputs[0]);
    side["shape"] = as_tuple(tenlay::detail::gathered(facts.sizes, facts.caller_axes));
    side["dtype"] = numpy_name(facts.type);
    side["scale"] = facts.scheme.scale;
    side["zero_point"] = facts.scheme.zero_point;
    all.append(side);
  }
  return all;
}

nb::dict plan_of(const lab::trial& planned, const net::runner& operators) {
  nb::dict made;
  made["strategy"] = name_of(planned.strategy());
  made["arena_bytes"] = planned.plan().arena_bytes();
  made["peak_live_bytes"] = planned.plan().peak_live_bytes();
  made["transposes"] = planned.plan().copy_count();
  made["bytes_moved"] = planned.plan().bytes_moved();
  made["steps"] = steps_of(planned, operators);
  return made;
}

nb::list times_of(lab::trial planned, const net::runner& operators, int runs) {
  nb::list steps = steps_of(planned, operators);
  std::vector<lab::trial> alone;
  alone.push_back(std::move(planned));
  const std::vector<double> medians = [&] {
    const nb::gil_scoped_release unlocked;
    return lab::measure(alone, runs)[0].steps;
  }();
  for (std::size_t i = 0; i < medians.size(); ++i) steps[i]["microseconds"] = medians[i];
  return steps;
}

nb::list verdicts_of(const lab::model& subject, const std::string& target) {
  const lab::verdicts judged(subject, lab::toolchain_named(support::lower_case(target)));
  nb::list all;
  for (const plan::delegated_operation& placed : judged.placed().operations) {
    const plan::operation& own = subject.outline.operations[all.size()];
    const std::optional<tenlay::verdict>& answer = placed.answer;
    nb::dict row;
    row["name"] = lenient_text(own.name);
    row["operator"] = lenient_text(own.operator_name);
    row["outcome"] = !answer              ? "no_rule"
                     : answer->accepted() ? "accepted"
                     : answer->rejected() ? "rejected"
                                          : "needs_rewriting";
    row["rule"] = answer ? answer->rule() : "";
    row["message"] = lab::verdict_text(answer);
    row["partition"] = placed.partition < 0 ? std::nullopt : std::optional(placed.partition);
    all.append(row);
  }
  return all;
}

}  // namespace python
