// Prints each target's verdict on the operator that the command line describes.
#include <tenlay/delegate/targets.hpp>
#include <tenlay/interop/ostream.hpp>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/command_line.hpp"
#include "support/described_operator.hpp"
#include "support/must.hpp"
#include "support/ways_round.hpp"

using namespace tenlay;

namespace {

void print(std::string_view label, const std::string& text) {
  if (!text.empty()) std::printf("%-25s %s\n", std::string(label).c_str(), text.c_str());
}

template <class Spec>
void print_scratch(const any_spec& any) {
  using cortex_m::extension;
  const Spec* const spec = std::get_if<Spec>(&any);
  if (spec == nullptr || !cortex_m::scratch_for(*spec, extension::scalar).answer.accepted()) return;
  const auto bytes = [&](extension core) { return std::to_string(cortex_m::scratch_for(*spec, core).bytes); };
  print("cortex-m:scratch", "bytes for scalar " + bytes(extension::scalar) + ", dsp " + bytes(extension::dsp) +
                                ", mve " + bytes(extension::mve));
}

void print_rules() {
  for (const delegate_rule* const rule : delegate_rules) {
    std::printf("| `%s` | %s | %s |\n", std::string(rule->id).c_str(), std::string(rule->requirement).c_str(),
                std::string(rule->source).c_str());
  }
}

void print_verdicts(const std::string& name, support::settings given) {
  const any_spec spec = support::described_operator(name, given);
  std::vector<target> targets;
  for (const target& next : delegate_targets) targets.push_back(support::configured(next, given));
  if (!given.finish()) throw std::runtime_error(given.refusal());
  for (const target& next : targets) {
    if (const std::optional<verdict> answer = check_on(next, spec)) print(next.name, to_string(*answer));
  }
  if (const auto* const permute = std::get_if<permute_spec>(&spec)) {
    const support::ways_round ways(*permute, *target_named("ethos-u55"));
    print("ethos-u55:merge", ways.merge);
    print("ethos-u55:split", ways.split);
  }
  print_scratch<conv_spec>(spec);
  print_scratch<linear_spec>(spec);
  print_scratch<pool_spec>(spec);
  print_scratch<matmul_spec>(spec);
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors("check_delegates", [&] {
    std::string name;
    std::vector<std::string> given;
    const std::string notes = support::operator_settings +
                              std::string("\n\nexample: check_delegates permute input=2,3,257,256 axes=0,2,3,1\n");
    support::command_line line("check_delegates", "Prints each target's verdict on an operator.", notes);
    line.required("OPERATOR", "One of those below, or 'rules' to list every rule", name);
    line.rest("SETTING", "NAME=VALUE", given);
    if (!line.parse({argv + 1, argv + argc})) return 0;

    if (name == "rules") {
      if (!given.empty()) throw std::runtime_error("'rules' takes no settings");
      print_rules();
    } else {
      print_verdicts(name, support::settings(given));
    }
    return 0;
  });
}
