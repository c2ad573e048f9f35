// Counts the calls that reach each function of each kernel.
#pragma once

#include <map>
#include <string>

#include "tests/support/tiers.hpp"

namespace testing {

/// The same rows, with a counter in front of each function. The first call prints "ran NAME", so that CI can tell
/// whether some job ran every one. NAME is the row's own for its main function, and else has a suffix.
kernel_rows watched(kernel_rows rows);

/// For each NAME so far.
std::map<std::string, long> calls_by_name();

}  // namespace testing
