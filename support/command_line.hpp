// A program's arguments. CLI11 parses them, or in the Python package argparse.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace support {

class command_line {
 public:
  using words = std::vector<std::string>;
  /// Called for each value, in the order of the whole line. An error that it throws gets the option's name.
  using value_taker = std::function<void(const std::string&)>;

  struct argument {
    /// The first three are positional. An option of `bytes` is passed on in plain digits.
    std::string kind;  ///< required, optional, rest, flag, option, list or bytes.
    std::string name, value_name, help;
    value_taker take;
  };

  /// @param notes Ends the help.
  command_line(const std::string& program, std::string purpose, const std::string& notes = "");

  void required(const std::string& name, const std::string& help, std::string& value);
  void optional(const std::string& name, const std::string& help, std::string& value);
  /// All the further words that belong to no option.
  void rest(const std::string& name, const std::string& help, words& values);

  void flag(const std::string& name, const std::string& help, const std::function<void()>& take);
  void option(const std::string& name, const std::string& value_name, const std::string& help, const value_taker& take);
  /// Takes one value or more.
  void list(const std::string& name, const std::string& value_name, const std::string& help, const value_taker& take);
  /// Takes a whole number from 1 to `most`.
  void count(const std::string& name, const std::string& help, int most, int& value);
  /// Takes a size such as 65536, 64K or 1MiB. K and M stand for powers of 1024.
  void bytes(const std::string& name, const std::string& help, std::optional<std::int64_t>& value);

  /// Throws on a mistake.
  /// @param arguments Without the program's name.
  /// @param unknown If given, gets the words that would otherwise be refused as unexpected.
  /// @return False if it printed the help, and the program has no more to do.
  bool parse(const words& arguments, words* unknown = nullptr) const;

 private:
  /// The parser's part. It calls each argument's `take`. @return The words that are left, or nothing after the help.
  std::optional<words> take_known(const words& given) const;

  std::string program_, purpose_, notes_;
  std::vector<argument> arguments_;
};

std::runtime_error unexpected_argument(const std::string& word);

/// For a program that takes no arguments but `--help`. Returns as `command_line::parse` does.
bool parse_no_arguments(const std::string& program, const std::string& purpose, const command_line::words& arguments);

}  // namespace support
