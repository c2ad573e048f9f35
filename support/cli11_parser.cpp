// CLI11 is slow to compile, so only this file includes it.
#include <CLI/CLI.hpp>

#include <cstdio>

#include "support/command_line.hpp"

namespace support {
namespace {

void add(CLI::App& app, const command_line::argument& next) {
  if (next.kind == "flag") {
    app.add_flag_callback(
           next.name, [&next] { next.take(""); }, next.help)
        ->disable_flag_override()
        ->trigger_on_parse();
    return;
  }
  const auto take_each = [&next](const CLI::results_t& values) {
    for (const std::string& value : values) next.take(value);
    return true;
  };
  CLI::Option* const added =
      app.add_option(next.name, CLI::callback_t(take_each), next.help)->type_name(next.value_name);
  if (next.kind == "required") added->required();
  if (next.kind == "option" || next.kind == "list") added->trigger_on_parse();
  if (next.kind == "rest" || next.kind == "list") added->expected(1, -1)->allow_extra_args();
  if (next.kind == "bytes") added->transform(CLI::AsSizeValue(false).description(""));
}

}  // namespace

std::optional<command_line::words> command_line::take_known(const words& given) const {
  CLI::App app(purpose_, program_);
  app.allow_extras()->footer(notes_);
  app.get_formatter()->enable_footer_formatting(false);
  for (const argument& next : arguments_) add(app, next);
  try {
    app.parse(words(given.rbegin(), given.rend()));
  } catch (const CLI::CallForHelp& /*request*/) {
    std::fputs(app.help().c_str(), stdout);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(std::string(error.what()) + "; see --help");
  }
  return app.remaining();
}

}  // namespace support
