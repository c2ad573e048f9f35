// The library never throws. A program may prefer to, and report the error once, in main.
#pragma once

#include <tenlay/core.hpp>
#include <tenlay/interop/ostream.hpp>

#include <cstdio>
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

/// Runs a program's body, and turns an exception into a message and exit status 1.
template <class Body>
int report_errors(const char* program, Body body) noexcept {
  try {
    return body();
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s: %s\n", program, error.what());
    return 1;
  }
}

}  // namespace support
