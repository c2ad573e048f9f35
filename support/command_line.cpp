#include "support/command_line.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "support/must.hpp"
#include "support/text.hpp"

namespace support {
namespace {

CLI::Option* add_valued(CLI::App& app, const std::string& name, const std::string& help,
                        const command_line::value_taker& take) {
  const auto take_each = [name, take](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) {
        // Else `--html --csv` would write a file named --csv.
        if (value.empty() || value.rfind("--", 0) == 0) throw std::runtime_error("needs a value");
        take(value);
      }
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(name + ": " + error.what());
    }
    return true;
  };
  return app.add_option(name, CLI::callback_t(take_each), help)->trigger_on_parse();
}

}  // namespace

command_line::command_line(const std::string& program, const std::string& purpose, const std::string& notes)
    : app_(std::make_unique<CLI::App>(purpose, program)) {
  app_->allow_extras()->footer(notes);
  app_->get_formatter()->enable_footer_formatting(false);
}

command_line::~command_line() = default;

void command_line::required(const std::string& name, const std::string& help, std::string& value) {
  app_->add_option(name, value, help)->type_name("")->required();
}

void command_line::optional(const std::string& name, const std::string& help, std::string& value) {
  app_->add_option(name, value, help)->type_name("");
}

void command_line::rest(const std::string& name, const std::string& help, words& values) {
  app_->add_option(name, values, help)->type_name("");
}

void command_line::flag(const std::string& name, const std::string& help, const std::function<void()>& take) {
  app_->add_flag_callback(name, take, help)->disable_flag_override()->trigger_on_parse();
}

void command_line::option(const std::string& name, const std::string& value_name, const std::string& help,
                          const value_taker& take) {
  add_valued(*app_, name, help, take)->type_name(value_name);
}

void command_line::list(const std::string& name, const std::string& value_name, const std::string& help,
                        const value_taker& take) {
  add_valued(*app_, name, help, take)->type_name(value_name)->expected(1, -1)->allow_extra_args();
}

void command_line::count(const std::string& name, const std::string& help, int most, int& value) {
  option(name, "N", help, [most, &value](const std::string& text) {
    const std::int64_t number = must(parse_integer(text), "'" + text + "'");
    if (number < 1 || number > most) throw std::runtime_error("must be from 1 to " + std::to_string(most));
    value = static_cast<int>(number);
  });
}

void command_line::bytes(const std::string& name, const std::string& help, std::optional<std::int64_t>& value) {
  app_->add_option(name, value, help)->transform(CLI::AsSizeValue(false).description(""))->type_name("BYTES");
}

bool command_line::parse(const words& arguments, words* unknown) {
  try {
    app_->parse(words(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp& /*request*/) {
    std::fputs(app_->help().c_str(), stdout);
    return false;
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(std::string(error.what()) + "; see --help");
  }
  words left = app_->remaining();
  left.erase(std::remove(left.begin(), left.end(), "--"), left.end());
  if (unknown != nullptr) {
    *unknown = left;
  } else if (!left.empty()) {
    throw unexpected_argument(left.front());
  }
  return true;
}

std::runtime_error unexpected_argument(const std::string& word) {
  return std::runtime_error("unexpected argument '" + word + "'; see --help");
}

bool parse_no_arguments(const std::string& program, const std::string& purpose, const command_line::words& arguments) {
  return command_line(program, purpose).parse(arguments);
}

}  // namespace support
