#include "bench/workload.hpp"

#include <algorithm>
#include <stdexcept>

#include "bench/totals.hpp"
#include "support/must.hpp"
#include "support/text.hpp"

namespace bench {

using support::must;

const std::string& workload::text(const std::string& column) const {
  const auto found = columns_->find(column);
  if (found == columns_->end()) throw std::runtime_error(where_ + ": the header has no column '" + column + "'");
  return row_.cell(found->second);
}

tenlay::index_t workload::parse(const std::string& column, const std::string& word, tenlay::index_t least) const {
  const std::string context = where_ + ": " + column + " '" + word + "'";
  const std::int64_t value = must(parse_whole_cell(word), context);
  if (value >= least && value <= INT32_MAX) return static_cast<tenlay::index_t>(value);
  throw std::runtime_error(context + ": must be from " + std::to_string(least) + " to 2^31 - 1");
}

tenlay::index_t workload::number(const std::string& column, tenlay::index_t least) const {
  return parse(column, text(column), least);
}

tenlay::dims workload::numbers(const std::string& column, char separator, tenlay::index_t least) const {
  tenlay::dims values;
  const std::string list = support::lower_case(text(column));
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(separator, start), list.size());
    values.push_back(parse(column, std::string(support::trimmed(list.substr(start, end - start))), least));
    start = end + 1;
  }
  must(values.check(), where_ + ": " + column);
  return values;
}

std::size_t workload::count(const tenlay::dims& sizes) const {
  const std::int64_t product = tenlay::detail::saturating_count(sizes);
  if (product > 1 << 30) throw std::runtime_error(where_ + ": a tensor would have over 2^30 elements");
  return static_cast<std::size_t>(product);
}

std::vector<workload> parse_workloads(const std::string& text, const std::string& source) {
  const auto where = [&](const table_row& row) { return source + ":" + std::to_string(row.line); };
  table sheet = parse_table(text, source);
  const auto columns = std::make_shared<workload::column_places>();
  for (std::size_t place = 0; place < sheet.header.cells.size(); ++place) {
    const std::string& name = sheet.header.cells[place];
    if (!name.empty() && !columns->emplace(name, place).second)
      throw std::runtime_error(where(sheet.header) + ": the header repeats '" + name + "'");
  }
  remove_totals(sheet, source);
  if (sheet.rows.empty()) throw std::runtime_error(source + ": needs at least one row below its header");

  std::vector<workload> rows;
  for (const table_row& row : sheet.rows) {
    if (row.cells.size() == 1) throw std::runtime_error(where(row) + ": has only one cell; a note must start with #");
    rows.emplace_back(where(row), columns, row);
  }
  return rows;
}

}  // namespace bench
