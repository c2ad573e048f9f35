// Workload tables: tab-separated, with a header line, in any order of columns. Lines that start with # are comments.
#pragma once

#include <tenlay/core.hpp>

#include <map>
#include <string>
#include <vector>

namespace bench {

/// One line of a table. The accessors throw, naming the file, the line and the column.
class workload {
 public:
  workload(std::string where, std::map<std::string, std::string> cells)
      : where_(std::move(where)), cells_(std::move(cells)) {}

  const std::string& where() const { return where_; }
  const std::string& text(const std::string& column) const;
  tenlay::index_t number(const std::string& column, tenlay::index_t least = 1) const;
  tenlay::dims numbers(const std::string& column, char separator, tenlay::index_t least) const;

  /// The element count of a tensor that this row needs. Refuses one of over 2^30 elements.
  std::size_t count(const tenlay::dims& sizes) const;

 private:
  tenlay::index_t parse(const std::string& column, const std::string& word, tenlay::index_t least) const;

  std::string where_;
  std::map<std::string, std::string> cells_;
};

std::vector<workload> read_workloads(const std::string& path);

}  // namespace bench
