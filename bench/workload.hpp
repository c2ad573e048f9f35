// Workload tables, whose columns may come in any order. docs/benchmarks.md gives the format.
#pragma once

#include <tenlay/core.hpp>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "bench/table.hpp"

namespace bench {

/// One line of a table. The accessors throw, naming the file, the line and the column.
class workload {
 public:
  using column_places = std::map<std::string, std::size_t>;

  workload(std::string where, std::shared_ptr<const column_places> columns, table_row row)
      : where_(std::move(where)), columns_(std::move(columns)), row_(std::move(row)) {}

  const std::string& where() const { return where_; }
  const std::string& text(const std::string& column) const;
  tenlay::index_t number(const std::string& column, tenlay::index_t least = 1) const;
  tenlay::dims numbers(const std::string& column, char separator, tenlay::index_t least) const;

  /// The element count of a tensor that this row needs. Refuses one of over 2^30 elements.
  std::size_t count(const tenlay::dims& sizes) const;

 private:
  tenlay::index_t parse(const std::string& column, const std::string& word, tenlay::index_t least) const;

  std::string where_;
  std::shared_ptr<const column_places> columns_;
  table_row row_;
};

/// @param source Names the text in an error.
std::vector<workload> parse_workloads(const std::string& text, const std::string& source);

}  // namespace bench
