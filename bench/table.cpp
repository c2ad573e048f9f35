#include "bench/table.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>

#include "support/text.hpp"

namespace bench {
namespace {

using line_iterator = std::vector<support::text_line>::const_iterator;

/// Splits a row as RFC 4180 does. A line break inside quotes becomes a space.
class row_splitter {
 public:
  explicit row_splitter(char separator) : separator_(separator) {}

  /// @return Whether the row is whole. If not, a quoted cell goes on in the next line.
  bool add_line(const std::string& line) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      const char letter = line[i];
      if (letter == '"' && in_quotes_ && line[i + 1] == '"') {
        cell_ += line[++i];
      } else if (letter == '"' && (in_quotes_ || cell_.empty())) {
        in_quotes_ = !in_quotes_;
      } else if (letter == separator_ && !in_quotes_) {
        end_cell();
      } else if (letter != ' ' || !cell_.empty()) {
        cell_ += letter;
      }
    }
    if (in_quotes_) cell_ += ' ';
    return !in_quotes_;
  }

  std::vector<std::string> finish() {
    end_cell();
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
    return std::move(cells_);
  }

 private:
  void end_cell() {
    cells_.emplace_back(support::trimmed(cell_));
    cell_.clear();
  }

  char separator_;
  bool in_quotes_ = false;
  std::string cell_;
  std::vector<std::string> cells_;
};

std::vector<std::string> cells_of(const support::text_line& line, char separator) {
  row_splitter splitter(separator);
  splitter.add_line(line.text);
  return splitter.finish();
}

std::vector<std::string> as_column_names(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = support::replaced(support::lower_case(cell), " ", "_");
  return cells;
}

std::size_t filled_count(const std::vector<std::string>& cells) {
  return cells.size() - static_cast<std::size_t>(std::count(cells.begin(), cells.end(), ""));
}

struct header_place {
  line_iterator line;
  char separator;
  std::size_t filled;
};

/// The first of the widest, since a title may also have a cell "Name".
header_place find_header(const std::vector<support::text_line>& lines, const std::string& source) {
  header_place best{lines.end(), '\t', 1};
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    for (const char separator : {'\t', ';', ','}) {
      const std::vector<std::string> names = as_column_names(cells_of(*line, separator));
      if (filled_count(names) > best.filled && std::count(names.begin(), names.end(), "name") != 0)
        best = {line, separator, filled_count(names)};
    }
  }
  if (best.line != lines.end()) return best;
  throw std::runtime_error(source + ": needs a header line with a column 'name', between tabs, commas or semicolons");
}

/// Sorting a sheet can put rows above its header, where they would pass for titles.
void check_titles(line_iterator line, const header_place& header, const std::string& source) {
  const auto is_number = [](const std::string& cell) { return parse_whole_cell(cell).ok(); };
  for (; line != header.line; ++line) {
    const std::vector<std::string> cells = cells_of(*line, header.separator);
    if (filled_count(cells) >= header.filled && std::any_of(cells.begin(), cells.end(), is_number))
      throw error_at(source, line->number,
                     "this row is above the header, on line " + std::to_string(header.line->number));
  }
}

/// Moves `line` past the row.
table_row take_row(line_iterator& line, line_iterator end, char separator, const std::string& source) {
  const int first = line->number;
  row_splitter splitter(separator);
  while (!splitter.add_line((line++)->text)) {
    if (line == end) throw error_at(source, first, "a quote is never closed");
  }
  return {first, splitter.finish()};
}

/// Without its thousands marks, if it has any and they are all in their places.
std::string ungrouped(const std::string& number) {
  const auto digits_end = [&](std::size_t start) {
    return std::min(number.find_first_not_of("0123456789", start), number.size());
  };
  std::size_t end = digits_end(0);
  const char mark = number[end];
  if (end < 1 || end > 3 || number[0] == '0' || std::string_view(",. '").find(mark) == std::string_view::npos)
    return number;
  while (number[end] == mark && digits_end(end + 1) == end + 4) end += 4;
  const bool ends_well = end == number.size() || (number[end] != mark && (number[end] == '.' || number[end] == ','));
  return ends_well ? support::replaced(number, {&mark, 1}, "") : number;
}

}  // namespace

std::runtime_error error_at(const std::string& source, int line, const std::string& cause) {
  return std::runtime_error(source + ":" + std::to_string(line) + ": " + cause);
}

const std::string& table_row::cell(std::size_t column) const {
  static const std::string empty;
  return column < cells.size() ? cells[column] : empty;
}

table parse_table(const std::string& text, const std::string& source) {
  const std::vector<support::text_line> lines = support::lines_of(text, source);
  const header_place place = find_header(lines, source);
  check_titles(lines.begin(), place, source);

  auto line = place.line;
  table found{take_row(line, lines.end(), place.separator, source), 0, {}};
  const std::vector<std::string>& names = found.header.cells = as_column_names(found.header.cells);
  found.name_column = static_cast<std::size_t>(std::find(names.begin(), names.end(), "name") - names.begin());
  while (line != lines.end()) {
    table_row row = take_row(line, lines.end(), place.separator, source);
    if (row.cells.empty() || as_column_names(row.cells) == names) continue;
    if (row.cells.size() > names.size()) {
      throw error_at(source, row.line,
                     "has " + std::to_string(row.cells.size()) + " cells, and the header " +
                         std::to_string(names.size()) +
                         (place.separator == ',' ? "; a comma in a cell needs quotes" : ""));
    }
    found.rows.push_back(std::move(row));
  }
  return found;
}

tenlay::result<std::int64_t> parse_whole_cell(const std::string& cell) {
  if (cell.empty()) return tenlay::status(tenlay::errc::bad_format, "is empty");
  const std::string plain = ungrouped(cell);
  const std::size_t mark = cell.find_first_of(".,");
  if (plain.size() + 1 == cell.size() && mark != std::string::npos && cell.substr(mark + 1) == "000" && mark <= 3)
    return tenlay::status(tenlay::errc::bad_format, "may have a decimal or a thousands mark: write only its digits");

  const tenlay::result<double> real = support::parse_real(support::replaced(plain, ",", "."));
  if (real && std::abs(*real) <= 0x1p53 && *real == std::floor(*real)) return std::int64_t{std::llround(*real)};
  return support::parse_integer(cell);
}

}  // namespace bench
