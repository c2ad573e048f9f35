#pragma once

#include <string>

#include "bench/table.hpp"

namespace bench {

/// Removes each row that is labelled as a total, or has no name, and holds the sums of the rows above it. Throws for a
/// row that could be either totals or data.
/// @param source Names the table in an error.
void remove_totals(table& sheet, const std::string& source);

}  // namespace bench
