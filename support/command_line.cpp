#include "support/command_line.hpp"

#include <algorithm>

#include "support/must.hpp"
#include "support/text.hpp"

namespace support {
namespace {

command_line::value_taker checked(const std::string& name, const command_line::value_taker& take) {
  return [name, take](const std::string& value) {
    try {
      // Else `--html --csv` would write a file named --csv.
      if (value.empty() || value.rfind("--", 0) == 0) throw std::runtime_error("needs a value");
      take(value);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(name + ": " + error.what());
    }
  };
}

}  // namespace

command_line::command_line(const std::string& program, std::string purpose, const std::string& notes)
    : program_(invoked_name(program)), purpose_(std::move(purpose)), notes_(replaced(notes, program, program_)) {}

void command_line::required(const std::string& name, const std::string& help, std::string& value) {
  arguments_.push_back({"required", name, "", help, [&value](const std::string& text) { value = text; }});
}

void command_line::optional(const std::string& name, const std::string& help, std::string& value) {
  arguments_.push_back({"optional", name, "", help, [&value](const std::string& text) { value = text; }});
}

void command_line::rest(const std::string& name, const std::string& help, words& values) {
  arguments_.push_back({"rest", name, "", help, [&values](const std::string& text) { values.push_back(text); }});
}

void command_line::flag(const std::string& name, const std::string& help, const std::function<void()>& take) {
  arguments_.push_back({"flag", name, "", help, [take](const std::string& /*none*/) { take(); }});
}

void command_line::option(const std::string& name, const std::string& value_name, const std::string& help,
                          const value_taker& take) {
  arguments_.push_back({"option", name, value_name, help, checked(name, take)});
}

void command_line::list(const std::string& name, const std::string& value_name, const std::string& help,
                        const value_taker& take) {
  arguments_.push_back({"list", name, value_name, help, checked(name, take)});
}

void command_line::count(const std::string& name, const std::string& help, int most, int& value) {
  option(name, "N", help, [most, &value](const std::string& text) {
    const std::int64_t number = must(parse_integer(text), "'" + text + "'");
    if (number < 1 || number > most) throw std::runtime_error("must be from 1 to " + std::to_string(most));
    value = static_cast<int>(number);
  });
}

void command_line::bytes(const std::string& name, const std::string& help, std::optional<std::int64_t>& value) {
  const value_taker take = [&value](const std::string& digits) { value = must(parse_integer(digits)); };
  arguments_.push_back({"bytes", name, "BYTES", help, checked(name, take)});
}

bool command_line::parse(const words& arguments, words* unknown) const {
  std::optional<words> left = take_known(arguments);
  if (!left) return false;
  left->erase(std::remove(left->begin(), left->end(), "--"), left->end());
  if (unknown != nullptr) {
    *unknown = *left;
  } else if (!left->empty()) {
    throw unexpected_argument(left->front());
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
