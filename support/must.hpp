// The library never throws. A program may prefer to, and report the error once, in main.
#pragma once

#include <tenlay/core.hpp>
#include <tenlay/interop/ostream.hpp>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

namespace support {

/// @param context Goes before the message: a file's name, say.
inline void must(const tenlay::status& outcome, const std::string& context) {
  if (!outcome.ok()) throw std::runtime_error((context.empty() ? "" : context + ": ") + tenlay::to_string(outcome));
}

inline void must(const tenlay::status& outcome) {
  if (!outcome.ok()) must(outcome, "");
}

template <class T>
T must(tenlay::result<T> outcome, const std::string& context = "") {
  must(outcome.status(), context);
  return *std::move(outcome);
}

/// Set by a program that holds several others, such as "tenlay lab".
inline std::string program_alias;

inline std::string invoked_name(const std::string& own) { return program_alias.empty() ? own : program_alias; }

/// Throws if anything that was printed did not arrive, as on a full disk.
inline void flush_standard_output() {
  const std::string failure = "cannot write to standard output";
  if (std::fflush(stdout) != 0) throw std::runtime_error(failure + ": " + std::strerror(errno));
  if (std::ferror(stdout) != 0) throw std::runtime_error(failure + ": the disk may be full");
}

/// Runs a program's body, and turns an exception or lost output into a message and exit status 1.
template <class Body>
int report_errors(const char* program, Body body) noexcept {
  try {
    const int exit_status = body();
    flush_standard_output();
    return exit_status;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s: %s\n", invoked_name(program).c_str(), error.what());
    return 1;
  }
}

}  // namespace support
