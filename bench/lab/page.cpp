// The report as one HTML page, with no script and no outside file.
#include <algorithm>
#include <cmath>
#include <sstream>

#include "bench/lab/report.hpp"
#include "support/text.hpp"

namespace lab {
namespace {

namespace plan = tenlay::plan;

constexpr const char* style = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2733; background: #fff; max-width: 1180px; margin: 1.5em auto; padding: 0 1em }
h1 { margin: 0; overflow-wrap: anywhere } h2, h3 { margin: 1em 0 .2em } p { margin: .5em 0 } small { color: #5b6775 }
.scroll { overflow-x: auto } table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: .2em .5em; border-bottom: 1px solid #dde2e8; text-align: left } .number { text-align: right }
.answer { font-size: 1.15em; background: #eaf2fb; border-left: 4px solid #3d78b5; padding: .5em .8em }
section { min-width: 0; font-size: 14px } section p { font-weight: 600; overflow-wrap: anywhere } .wide { grid-column: 1 / -1 }
.wide .scroll { max-height: 18em } td { overflow-wrap: break-word }
.charts, .findings { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 1em }
svg { width: 100% } svg text { font-size: 12px; fill: #5b6775 } line { stroke: #dde2e8 } rect:hover { opacity: .6 }
.map rect { stroke: #fff; stroke-width: .5 } .key { padding: 0 .5em; border-radius: 3px; color: #fff }
.layer { fill: #3d78b5; background: #3d78b5 } .copy { fill: #d9480f; background: #d9480f }
.scratch { fill: #8793a1; background: #8793a1 } .boundary { fill: #2b8a6e; background: #2b8a6e }
.ring { fill: #9c36b5; background: #9c36b5 } .shared { fill: #b8860b; background: #b8860b } .trade { max-width: 580px }
)";

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : support::printable(text)) {
    const bool special = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    safe += special ? "&#" + std::to_string(int{letter}) + ";" : std::string(1, letter);
  }
  return safe;
}

/// Steps run from left to right, and the value from 0 upward.
class chart {
 public:
  chart(std::ostream& out, const char* kind, const std::string& title, double steps, double most,
        const std::string& start = "first step", const std::string& end = "last step")
      : out_(out),
        step_width_((width - left) / std::max(steps, 1.0)),
        unit_height_((bottom - top) / std::max(most, 1e-3)) {
    out << "<svg class='" << kind << "' viewBox='0 0 " << width << " " << bottom + 20 << "' role='img' aria-label='"
        << title << "'><text x='" << left << "' y='12'>" << title << "</text>\n";
    const double decade = std::pow(10, std::floor(std::log10(std::max(most, 1e-3) / 2)));
    const double tick = decade * (most > 12 * decade ? 5 : most > 5 * decade ? 2 : 1);
    for (int i = 0; i * tick <= most; ++i) {
      const double y = bottom - i * tick * unit_height_;
      out << "<line x1='" << left << "' x2='" << width << "' y1='" << y << "' y2='" << y
          << "'/><text text-anchor='end' x='" << left - 6 << "' y='" << y + 4 << "'>" << i * tick << "</text>\n";
    }
    out << "<text x='" << left << "' y='" << bottom + 16 << "'>" << start << "</text><text text-anchor='end' x='"
        << width << "' y='" << bottom + 16 << "'>" << end << "</text>\n";
  }

  void box(std::string_view kind, double first, double steps, double from, double amount, const std::string& tip) {
    const double height = std::max(amount * unit_height_, 1.0);
    out_ << "<rect class='" << kind << "' x='" << left + first * step_width_ << "' width='" << steps * step_width_
         << "' y='" << bottom - from * unit_height_ - height << "' height='" << height << "'><title>" << escaped(tip)
         << "</title></rect>\n";
  }

  void dot(double x, double y, const std::string& tip) {
    out_ << "<circle class='layer' r='4' cx='" << left + x * step_width_ << "' cy='" << bottom - y * unit_height_
         << "'><title>" << tip << "</title></circle>\n";
  }

  /// To the left of such a dot.
  void label(double x, double y, const std::string& text) {
    out_ << "<text text-anchor='end' x='" << left + x * step_width_ - 8 << "' y='" << bottom - y * unit_height_ + 4
         << "'>" << text << "</text>\n";
  }

  /// A copy's bar may be too short to see.
  void mark(double step) {
    out_ << "<path class='copy' d='M" << left + (step + 0.5) * step_width_ << " " << top + 8 << "l-5 -8h10z'/>\n";
  }

 private:
  static constexpr double width = 580, left = 52, top = 20, bottom = 150;

  std::ostream& out_;
  double step_width_, unit_height_;
};

void write_costs(std::ostream& out, const report& found, const strategy_report& strategy, double slowest) {
  const bool on_board = found.core != nullptr;
  const double unit = on_board ? 1000 : 1;
  chart bars(out, "bars", on_board ? "Instructions by layer, in thousands" : "Time by layer, in microseconds",
             static_cast<double>(strategy.steps.size()), slowest / unit);
  double at = 0;
  for (const step_report& step : strategy.steps) {
    bars.box(step.is_copy ? "copy" : "layer", at + 0.08, 0.84, 0, step.cost / unit,
             step.name + " (" + step.operator_name + "): " + found.cost_text(step.cost) +
                 (on_board ? " instructions" : " us"));
    if (step.is_copy) bars.mark(at);
    ++at;
  }
  out << "</svg>\n";
}

void write_arena(std::ostream& out, const strategy_report& strategy, double largest_kib) {
  const plan::network_plan<>& made = strategy.ran->plan();
  chart map(out, "map", "The arena, in KiB", made.steps().size() + 2, largest_kib);
  const plan::buffer* part = made.buffers().begin();
  for (const buffer_report& next : strategy.buffers) {
    if (part->bytes > 0)
      map.box(next.kind, part->first, part->last - part->first + 1, static_cast<double>(part->offset) / 1024,
              static_cast<double>(part->bytes) / 1024,
              next.name + ": " + std::to_string(part->bytes) + " bytes at " + std::to_string(part->offset));
    ++part;
  }
  out << "</svg>\n";
}

/// A dot for each strategy. Those that all but coincide share a label.
void write_trade_off(std::ostream& out, const report& found) {
  struct dot {
    double x, y;
    std::string names;
  };
  const auto kib = [](const strategy_report& next) {
    return static_cast<double>(next.ran->plan().arena_bytes()) / 1024;
  };
  const double unit = found.core != nullptr ? 1000 : 1;
  double costliest = 1e-3;
  double largest = 1e-3;
  for (const strategy_report& next : found.strategies)
    costliest = std::max(costliest, next.cost() / unit), largest = std::max(largest, kib(next));
  const std::string ending =
      fixed(1.15 * costliest, 0) + (found.core != nullptr ? " thousand instructions" : " microseconds");
  chart plane(out, "trade", "RAM in KiB, against time", 1.15 * costliest, 1.1 * largest, "0", ending);
  std::vector<dot> labels;
  for (const strategy_report& next : found.strategies) {
    plane.dot(next.cost() / unit, kib(next),
              next.name + ": " + found.cost_text(next.cost()) + ", " + std::to_string(next.ran->plan().arena_bytes()) +
                  " bytes");
    const auto level = std::find_if(labels.begin(), labels.end(),
                                    [&](const dot& other) { return std::abs(other.y - kib(next)) < largest / 10; });
    if (level == labels.end()) {
      labels.push_back({next.cost() / unit, kib(next), next.name});
    } else {
      *level = {std::min(level->x, next.cost() / unit), level->y, level->names + ", " + next.name};
    }
  }
  for (const dot& next : labels) plane.label(next.x, next.y, next.names);
  out << "</svg>\n";
}

/// The first row is the header. Columns from `first_number` to `last_number` are set to the right.
void write_table(std::ostream& out, const cells& rows, std::size_t first_number, std::size_t last_number) {
  out << "<div class='scroll'><table>\n";
  for (const auto& row : rows) {
    const char* const tag = &row == rows.data() ? "th" : "td";
    out << "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i)
      out << "<" << tag << (i >= first_number && i <= last_number ? " class='number'>" : ">") << escaped(row[i]) << "</"
          << tag << ">";
    out << "</tr>\n";
  }
  out << "</table></div>\n";
}

void write_layers(std::ostream& out, const report& found, const strategy_report& strategy) {
  cells rows{{"layer", "operator", found.cost_name()}};
  if (found.core != nullptr) rows[0].insert(rows[0].end(), {"stack_bytes", "weight_bytes"});
  if (found.judged) rows[0].push_back(found.judged->name());
  for (const step_report& step : strategy.steps) {
    rows.push_back({step.name, step.operator_name, found.cost_text(step.cost)});
    if (found.core != nullptr) {
      const board_step& own = strategy.on_board.steps[rows.size() - 2];
      rows.back().insert(rows.back().end(),
                         {found.was_run ? std::to_string(own.stack_bytes) : "", std::to_string(own.weight_bytes)});
    }
    if (found.judged) rows.back().push_back(verdict_text(step.verdict));
  }
  out << "<details><summary>Layers</summary>\n";
  write_table(out, rows, 2, found.core == nullptr ? 2 : 4);
  out << "</details>\n";
}

}  // namespace

std::string as_html(const report& found) {
  double slowest = 0;
  double largest_kib = 0;
  for (const strategy_report& next : found.strategies) {
    for (const step_report& step : next.steps) slowest = std::max(slowest, step.cost);
    largest_kib = std::max(largest_kib, static_cast<double>(next.ran->plan().arena_bytes()) / 1024);
  }

  std::ostringstream out;
  const std::string name = escaped(found.net->source);
  out << "<!doctype html>\n<html lang='en'><head><meta charset='utf-8'><meta name='viewport' "
         "content='width=device-width'>\n"
      << "<title>Layouts of " << name << "</title>\n<style>" << style << "</style></head><body>\n"
      << "<h1>" << name << "</h1>\n<p><small>" << escaped(found.conditions) << "</small></p>\n";
  out << "<p class='answer'><b>Recommendation:</b> " << found.recommendation;
  for (const std::string& line : trade_off(found)) out << "<br>" << line;
  out << "</p>\n<div class='findings'>\n";
  for (const finding& next : findings_of(found)) {
    out << (next.text_columns > 3 ? "<section class='wide'>" : "<section>") << "<p>" << escaped(next.title) << "</p>\n";
    if (!next.rows.empty()) write_table(out, next.rows, next.text_columns, SIZE_MAX);
    out << "</section>\n";
  }
  out << "</div>\n<h2>The strategies</h2>\n";
  write_table(out, comparison(found), 3, SIZE_MAX);
  if (found.was_run) write_trade_off(out, found);
  out << "<p><span class='key layer'>layer</span> <span class='key copy'>layout copy</span> <span class='key "
         "scratch'>scratch</span> "
      << "<span class='key boundary'>input or output</span> <span class='key ring'>ring of rows</span> "
      << "<span class='key shared'>output growing into input</span> <small>" << found.cost_note()
      << " Point at a box for its name.</small></p>\n";
  for (const strategy_report& next : found.strategies) {
    out << "<h3>" << next.name << "</h3>\n<div class='charts'>\n";
    if (found.was_run) write_costs(out, found, next, slowest);
    write_arena(out, next, largest_kib);
    out << "</div>\n";
    write_layers(out, found, next);
  }
  return out.str() + "</body></html>\n";
}

}  // namespace lab
