#include "bench/summary.hpp"

#include <tenlay/cpu.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <set>

#include "bench/cpu_name.hpp"

namespace bench {
namespace {

/// A number for each row; 0 where there is none.
struct column {
  std::string title;
  int decimals;
  std::vector<double> values;
  std::vector<bool> marked;
};

column speed_of(const family& kind, const std::vector<row_result>& rows, std::size_t who) {
  column speed{kind.contenders[who].name, 1, {}, {}};
  for (const row_result& row : rows) {
    const measurement& measured = row.measurements[who];
    speed.values.push_back(measured.seconds == 0 ? 0 : row.work / measured.seconds / 1e9);
    speed.marked.push_back(!measured.exact);
  }
  return speed;
}

column ratio(const column& ours, const column& other) {
  column ratios{"vs " + other.title, 2, {}, std::vector<bool>(ours.values.size())};
  for (std::size_t i = 0; i < ours.values.size(); ++i) {
    ratios.values.push_back(other.values[i] == 0 ? 0 : ours.values[i] / other.values[i]);
  }
  return ratios;
}

column nanoseconds_of(const family& kind, const std::vector<row_result>& rows, std::size_t who) {
  column times{kind.contenders[who].name + " ns", 0, {}, std::vector<bool>(rows.size())};
  for (const row_result& row : rows) times.values.push_back(row.measurements[who].seconds * 1e9);
  return times;
}

/// For each row, the highest or the lowest value that any of the columns has.
column extreme_of(const std::vector<column>& columns, const std::string& title, bool highest) {
  column extreme = columns.front();
  extreme.title = columns.size() > 1 ? title : extreme.title;
  for (const column& other : columns) {
    for (std::size_t i = 0; i < other.values.size(); ++i) {
      double& best = extreme.values[i];
      if (other.values[i] != 0 && (best == 0 || (other.values[i] > best) == highest)) best = other.values[i];
    }
  }
  return extreme;
}

std::vector<column> columns_of(const family& kind, const std::vector<row_result>& rows) {
  std::vector<column> columns;
  std::map<role, std::vector<column>> by_role;
  for (std::size_t who = 0; who < kind.contenders.size(); ++who) {
    if (kind.contenders[who].only_compared) continue;
    const role part = kind.contenders[who].role;
    columns.push_back(part == role::overhead ? nanoseconds_of(kind, rows, who) : speed_of(kind, rows, who));
    by_role[part].push_back(columns.back());
  }
  const column ours = columns.front();
  const std::vector<column>& peers = by_role[role::peer];
  if (!peers.empty()) columns.push_back(ratio(ours, peers.front()));
  if (peers.size() > 1) columns.push_back(ratio(ours, extreme_of(peers, "best peer", true)));
  columns.push_back(ratio(ours, extreme_of(by_role[role::limit], "limit", false)));
  return columns;
}

std::vector<column> comparisons_of(const family& kind, const std::vector<row_result>& rows) {
  std::map<std::string, column> speeds;
  for (std::size_t who = 0; who < kind.contenders.size(); ++who)
    speeds[kind.contenders[who].name] = speed_of(kind, rows, who);
  std::vector<column> columns;
  for (const auto& [ours, other] : kind.comparisons) {
    column& ratios = columns.emplace_back(ratio(speeds.at(ours), speeds.at(other)));
    const std::string& first = kind.contenders.front().name;
    if (ours != first) ratios.title = other == first ? ours : ours + " " + ratios.title;
  }
  return columns;
}

/// Over the rows that have a value.
double geometric_mean(const std::vector<double>& values) {
  double logs = 0;
  int count = 0;
  for (const double value : values) {
    logs += value == 0 ? 0 : std::log(value);
    count += value == 0 ? 0 : 1;
  }
  return count == 0 ? 0 : std::exp(logs / count);
}

int width_of(const column& numbers) { return std::max(static_cast<int>(numbers.title.size()), 7); }

void print_cell(const column& numbers, double value, bool marked) {
  if (value == 0) {
    std::printf(" %*s |", width_of(numbers), "- ");
  } else {
    std::printf(" %*.*f%c |", width_of(numbers) - 1, numbers.decimals, value, marked ? '!' : ' ');
  }
}

/// A row's name is the user's text, and must stay text in Markdown.
std::string escaped(const std::string& name) {
  std::string text;
  for (const char letter : name) {
    if (std::string_view("\\|<>&*`[]").find(letter) != std::string_view::npos) text += '\\';
    text += letter;
  }
  return text;
}

void print_table(const std::vector<column>& columns, const std::vector<row_result>& rows) {
  std::printf("| %-30s |", "row");
  for (const column& numbers : columns) std::printf(" %*s |", width_of(numbers), numbers.title.c_str());
  std::printf("\n|%s|", std::string(32, '-').c_str());
  for (const column& numbers : columns)
    std::printf("%s:|", std::string(static_cast<std::size_t>(width_of(numbers)) + 1, '-').c_str());

  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].work == 0) continue;
    std::printf("\n| %-30s |", escaped(rows[i].name).c_str());
    for (const column& numbers : columns) print_cell(numbers, numbers.values[i], numbers.marked[i]);
  }
  std::printf("\n| %-30s |", "geometric mean");
  for (const column& numbers : columns) print_cell(numbers, geometric_mean(numbers.values), false);
  std::printf("\n\n");
}

void print_implementations(const family& kind, const std::vector<row_result>& rows) {
  for (std::size_t who = 0; who < kind.contenders.size(); ++who) {
    std::set<std::string> names;
    for (const row_result& row : rows) names.insert(row.measurements[who].implementation);
    names.erase("");
    if (names.empty()) continue;
    std::printf("- %s:", kind.contenders[who].name.c_str());
    for (const std::string& name : names) std::printf(" %s", name.c_str());
    std::printf("\n");
  }
}

}  // namespace

void print_summary(const family& kind, const std::vector<row_result>& rows, const std::string& peers) {
  std::printf("\n%s in %s, on %s; ISA limit %s; %s\n\n", kind.name.c_str(), kind.unit.c_str(), cpu_name().c_str(),
              std::string(tenlay::name_of(tenlay::isa_limit())).c_str(), peers.c_str());
  print_table(columns_of(kind, rows), rows);
  std::printf("A ratio above 1 means that tenlay is faster. ! marks output that differs from the plain loop's.\n\n");
  if (!kind.comparisons.empty()) {
    print_table(comparisons_of(kind, rows), rows);
    std::printf("Each is a ratio of speeds. Where no other is named, it is to tenlay's in the first table.\n\n");
  }
  print_implementations(kind, rows);
}

}  // namespace bench
