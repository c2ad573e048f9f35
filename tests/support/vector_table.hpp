// The tab-separated tables of the outside test data.
#pragma once

#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "tests/support/expect.hpp"

namespace testing {

struct table_row {
  std::string line;
  std::map<std::string, std::string> cells;

  bool flag(const std::string& column) const { return cells.at(column) == "1"; }

  /// A comma-separated list, where "-" is the empty one.
  tenlay::dims list(const std::string& column) const {
    tenlay::dims numbers;
    std::istringstream text(cells.at(column) == "-" ? "" : cells.at(column));
    for (std::string number; std::getline(text, number, ',');) numbers.push_back(std::stoll(number));
    return numbers;
  }
};

/// The first line is a comment and the second the header.
inline std::vector<table_row> read_vector_table(const std::string& name) {
  std::ifstream file(vector_path(name));
  std::string header;
  std::getline(file, header);
  std::getline(file, header);
  std::vector<table_row> rows;
  for (std::string line; std::getline(file, line);) {
    table_row& row = rows.emplace_back(table_row{line, {}});
    std::istringstream columns(header);
    std::istringstream cells(line);
    for (std::string column; std::getline(columns, column, '\t');) std::getline(cells, row.cells[column], '\t');
  }
  REQUIRE(!rows.empty());
  return rows;
}

}  // namespace testing
