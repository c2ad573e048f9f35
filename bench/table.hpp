// The cells of a table, as an editor or a spreadsheet saves it.
#pragma once

#include <tenlay/core.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

struct table_row {
  int line;
  std::vector<std::string> cells;  ///< Trimmed, without their quotes, and without the empty ones at the end.

  /// Empty past the last.
  const std::string& cell(std::size_t column) const;
};

struct table {
  table_row header;  ///< In lower case, with _ for a space.
  std::size_t name_column;
  std::vector<table_row> rows;  ///< None is empty, or longer than the header.
};

std::runtime_error error_at(const std::string& source, int line, const std::string& cause);

/// The header is the line with a column `name`. Its separator, a tab, a semicolon or a comma, is the table's. Titles
/// above it and repeats of it are left out.
/// @param source Names the text in an error.
table parse_table(const std::string& text, const std::string& source);

/// Also takes 1024 as a spreadsheet may write it: 1024.0, 1024,00, 1.024E+03, 1,024 or 1 024.
/// @return An error for 1,000 and its like, which are whole numbers by either reading of the mark.
tenlay::result<std::int64_t> parse_whole_cell(const std::string& cell);

}  // namespace bench
