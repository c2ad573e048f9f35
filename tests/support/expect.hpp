// Catch2, and assertions about statuses that print the message when they fail.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <tenlay/core.hpp>

#include <string>

#include "support/must.hpp"

namespace testing {

using support::must;

inline tenlay::status status_of(const tenlay::status& outcome) { return outcome; }

template <class T>
tenlay::status status_of(const tenlay::result<T>& outcome) {
  return outcome.status();
}

/// Checks the code, and that the formatted line contains `text`.
void check_refused(const tenlay::status& outcome, tenlay::errc code, const std::string& text, int line);

/// A file or folder of the outside test data. Skips the test if there is none.
std::string vector_path(const std::string& name);

}  // namespace testing

#define CHECK_REFUSED(call, code, text) \
  ::testing::check_refused(::testing::status_of(call), ::tenlay::errc::code, text, __LINE__)
