#pragma once

#include <sys/wait.h>

#include <cstdio>
#include <string>

#include "tests/support/expect.hpp"

namespace testing {

struct program_run {
  int exit_status;
  std::string output;  // Both streams.

  bool says(const std::string& text) const { return output.find(text) != std::string::npos; }
};

/// Runs one of the project's programs. `arguments` goes through the shell, and may redirect standard output.
/// @param environment Settings such as `NAME=value`.
inline program_run run_program(const std::string& name, const std::string& arguments = "",
                               const std::string& environment = "") {
  std::FILE* const pipe = popen((environment + " '" TENLAY_PROGRAMS "/" + name + "' 2>&1 " + arguments).c_str(), "r");
  REQUIRE(pipe != nullptr);
  std::string output;
  for (int letter = std::fgetc(pipe); letter != EOF; letter = std::fgetc(pipe)) output += static_cast<char>(letter);
  const int ending = pclose(pipe);
  UNSCOPED_INFO(output);
  return {WIFEXITED(ending) ? WEXITSTATUS(ending) : -1, output};
}

inline std::string shell_word(const std::string& path) { return "'" + path + "'"; }

}  // namespace testing
