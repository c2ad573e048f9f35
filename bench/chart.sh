#!/usr/bin/env bash
# Draws ratios from the benchmarks' Markdown tables as SVG: a dot for each row, and a bar for their geometric mean.
# usage: chart.sh docs/performance.md >docs/speed.svg
#
# <!-- chart title: TEXT --> names the CPU. <!-- chart: LABEL | COLUMN --> draws that column of the next table, and
# with a third field only the row of that name.
set -euo pipefail
LC_ALL=C awk -F ' *[|] *' '
  function fail(cause) {
    print FILENAME ":" FNR ": " cause > "/dev/stderr"
    failed = 1
    exit 1
  }
  function escaped(text) {
    gsub(/&/, "\\&amp;", text); gsub(/</, "\\&lt;", text); gsub(/>/, "\\&gt;", text)
    return text
  }
  function x_of(ratio) { return 460 + 76 * log(ratio < 0.5 ? 0.5 : ratio > 12 ? 12 : ratio) / log(2) }

  { sub(/^\357\273\277/, ""); sub(/[ \t\r]+$/, "") }
  sub(/^<!-- chart title: /, "") { sub(/ -->$/, ""); title = $0; next }
  sub(/^<!-- chart: /, "") { sub(/ -->$/, ""); label[++bars] = $1; column[bars] = $2; only[bars] = $3; next }
  !/^[|]/ { if (in_table) done = bars; in_table = 0; next }
  !in_table {
    in_table = 1
    for (bar = done + 1; bar <= bars; ++bar) {
      for (i = 2; i < NF; ++i) if ($i == column[bar]) field[bar] = i
      if (!field[bar]) fail("the table has no column \"" column[bar] "\"")
    }
    next
  }
  $2 != "geometric mean" {
    for (bar = done + 1; bar <= bars; ++bar)
      if ($field[bar] + 0 > 0 && (only[bar] == "" || only[bar] == $2)) ratio[bar, ++rows[bar]] = $field[bar]
  }

  END {
    if (failed) exit 1
    if (!bars) fail("no table is marked for the chart")
    for (bar = 1; bar <= bars; ++bar) if (!rows[bar]) fail("no row has a ratio for \"" label[bar] "\"")
    bottom = 56 + 26 * bars
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 800 %d\" font-family=\"sans-serif\" font-size=\"13\">\n", bottom + 30
    print "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>"
    printf "<text x=\"12\" y=\"22\" font-weight=\"bold\">%s</text>\n", escaped(title)
    print "<text x=\"12\" y=\"41\" fill=\"#555\">Each dot is one shape or model, drawn at 12&#215; if it is more. A bar is their geometric mean.</text>"
    for (tick = 0.5; tick <= 8; tick *= 2) {
      printf "<path d=\"M%.1f 54V%d\" stroke=\"%s\"/>", x_of(tick), bottom + 2, tick == 1 ? "#333" : "#ddd"
      printf "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%g&#215;</text>\n", x_of(tick), bottom + 19, tick
    }
    for (bar = 1; bar <= bars; ++bar) {
      y = 43 + 26 * bar
      logs = 0
      for (row = 1; row <= rows[bar]; ++row) logs += log(ratio[bar, row])
      mean = exp(logs / rows[bar])
      printf "<text x=\"12\" y=\"%d\">%s</text>", y + 4, escaped(label[bar])
      printf "<path d=\"M%.1f %dH%.1f\" stroke=\"#9cc3e6\" stroke-width=\"16\"/>", x_of(1), y, x_of(mean)
      printf "<text x=\"788\" y=\"%d\" text-anchor=\"end\" font-weight=\"bold\">%.1f&#215;</text>\n", y + 4, mean
      for (row = 1; row <= rows[bar]; ++row)
        printf "<circle cx=\"%.1f\" cy=\"%d\" r=\"2.5\" fill=\"#14456f\" opacity=\".7\"/>", x_of(ratio[bar, row]), y
      print ""
    }
    print "</svg>"
  }' "$@"
