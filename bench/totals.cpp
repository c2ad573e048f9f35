#include "bench/totals.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include "support/text.hpp"

namespace bench {
namespace {

using numbers = std::map<std::size_t, double>;  // By column.

numbers numbers_of(const table_row& row, std::size_t name_column) {
  numbers found;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    const tenlay::result<std::int64_t> number = parse_whole_cell(row.cells[column]);
    if (number.ok() && column != name_column) found[column] = static_cast<double>(*number);
  }
  return found;
}

/// By its first word.
bool is_summary_label(const std::string& cell) {
  static const std::set<std::string_view> labels = {"total",   "totals", "subtotal", "grand",  "sum",
                                                    "average", "mean",   "summe",    "gesamt", "somme",
                                                    "totale",  "totaal", "suma"};
  return labels.count(support::lower_case(cell.substr(0, cell.find_first_of(" :(")))) != 0;
}

bool are_sums(const numbers& row, const numbers& sums) {
  return std::all_of(row.begin(), row.end(), [&](const auto& cell) {
    const auto sum = sums.find(cell.first);
    return cell.second == (sum == sums.end() ? 0 : sum->second);
  });
}

}  // namespace

void remove_totals(table& sheet, const std::string& source) {
  std::vector<table_row> kept;
  numbers all_sums;
  numbers section_sums;  // Since the last row of totals.
  for (table_row& row : sheet.rows) {
    const numbers own = numbers_of(row, sheet.name_column);
    const std::string& name = row.cell(sheet.name_column);
    const bool labelled = !kept.empty() && (is_summary_label(name) || is_summary_label(row.cell(0)));
    const bool adds_up = are_sums(own, all_sums) || are_sums(own, section_sums);
    if (adds_up && (labelled || (name.empty() && !own.empty() && kept.size() > 1))) {
      section_sums.clear();
      continue;
    }

    // Sizes often add up by chance, as 64, 128 and 192 do. So a label in another language needs more signs.
    const bool may_be_label =
        &row == &sheet.rows.back() && kept.size() > 2 && name.find_first_of("0123456789") == std::string::npos;
    if (labelled || (may_be_label && adds_up && !own.empty())) {
      const char* const advice = "delete it, or give it a name such as layer_1";
      throw error_at(source, row.line, "'" + name + "' looks like a row of totals or averages: " + advice);
    }
    for (const auto& [column, value] : own) {
      all_sums[column] += value;
      section_sums[column] += value;
    }
    kept.push_back(std::move(row));
  }
  sheet.rows = std::move(kept);
}

}  // namespace bench
