#include "bench/workload.hpp"
#include "examples/support/text.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <stdexcept>

#include "bench/lower_case.hpp"
#include "examples/support/must.hpp"
#include "examples/support/settings.hpp"

namespace bench {
namespace {

using support::must;

/// Trims each piece, and takes off the quotes that a spreadsheet adds.
std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    std::string_view piece = support::trimmed(text.substr(start, end - start));
    if (piece.size() >= 2 && piece.front() == '"' && piece.back() == '"') piece = piece.substr(1, piece.size() - 2);
    pieces.emplace_back(piece);
    start = end + 1;
  }
  return pieces;
}

std::vector<std::string> cells_of(const support::text_line& line) {
  std::vector<std::string> cells = split(line.text, '\t');
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

}  // namespace

const std::string& workload::text(const std::string& column) const {
  const auto found = cells_.find(column);
  if (found == cells_.end())
    throw std::runtime_error(where_ + ": the header has no tab-separated column '" + column + "'");
  return found->second;
}

tenlay::index_t workload::parse(const std::string& column, const std::string& word, tenlay::index_t least) const {
  const std::string context = where_ + ": " + column + " '" + word + "'";
  // A spreadsheet may write 64 as 64.0 or 6.4E+01.
  const std::optional<double> real = support::parse_real(word);
  const bool whole = real && std::abs(*real) <= INT32_MAX && *real == std::floor(*real);
  const std::int64_t value = whole ? std::llround(*real) : must(support::parse_integer(word), context);
  if (value >= least && value <= INT32_MAX) return static_cast<tenlay::index_t>(value);
  throw std::runtime_error(context + ": must be from " + std::to_string(least) + " to 2^31 - 1");
}

tenlay::index_t workload::number(const std::string& column, tenlay::index_t least) const {
  return parse(column, text(column), least);
}

tenlay::dims workload::numbers(const std::string& column, char separator, tenlay::index_t least) const {
  tenlay::dims values;
  for (const std::string& word : split(text(column), separator)) values.push_back(parse(column, word, least));
  must(values.check(), where_ + ": " + column);
  return values;
}

std::size_t workload::count(const tenlay::dims& sizes) const {
  const std::int64_t product = tenlay::detail::saturating_count(sizes);
  if (product > 1 << 30) throw std::runtime_error(where_ + ": a tensor would have over 2^30 elements");
  return static_cast<std::size_t>(product);
}

std::vector<workload> read_workloads(const std::string& path) {
  const std::vector<support::text_line> lines = must(support::read_text_lines(path.c_str()), path);
  if (lines.size() < 2) throw std::runtime_error(path + ": needs a header line and at least one row");
  std::vector<std::string> header = cells_of(lines[0]);
  std::set<std::string> columns;
  for (std::string& column : header) {
    column = lower_case(column);
    if (!columns.insert(column).second) throw std::runtime_error(path + ": the header repeats '" += column + "'");
  }

  std::vector<workload> rows;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::string where = path + ":" + std::to_string(lines[i].number);
    const std::vector<std::string> cells = cells_of(lines[i]);
    if (cells.size() > header.size()) {
      throw std::runtime_error(where + ": has " + std::to_string(cells.size()) + " cells, and the header " +
                               std::to_string(header.size()));
    }
    std::map<std::string, std::string> named;
    for (std::size_t c = 0; c < header.size(); ++c) named[header[c]] = c < cells.size() ? cells[c] : "";
    rows.emplace_back(where, named);
  }
  return rows;
}

}  // namespace bench
