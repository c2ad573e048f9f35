#!/usr/bin/env bash
# Sums up bench/results as headlines.txt lists them: as a Markdown table, or as a chart with a dot for each row and a bar
# for their geometric mean.
# usage: summary.sh table|chart
set -euo pipefail
[[ $# == 1 && ($1 == table || $1 == chart) ]] || { echo "usage: summary.sh table|chart" >&2 && exit 1; }
cd "$(dirname "$0")/results"
LC_ALL=C awk -F ' *[|] *' -v form="$1" '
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

  # Takes the column from the table whose first heading is `corner`.
  function read_ratios(bar, path, corner, column,    line, cell, count, field, i, logs) {
    while ((getline line < path) > 0) {
      count = split(line, cell, "\t")
      if (count < 2 && field) break
      if (field && cell[1] != "geometric mean" && cell[field] + 0 > 0) ratio[bar, ++rows[bar]] = cell[field] + 0
      for (i = 2; cell[1] == corner && i <= count; ++i) if (cell[i] == column) field = i
    }
    close(path)
    if (!rows[bar]) fail(path " has no ratios in \"" column "\"")
    lowest[bar] = highest[bar] = ratio[bar, 1]
    for (i = 1; i <= rows[bar]; ++i) {
      logs += log(ratio[bar, i])
      if (ratio[bar, i] < lowest[bar]) lowest[bar] = ratio[bar, i]
      if (ratio[bar, i] > highest[bar]) highest[bar] = ratio[bar, i]
    }
    mean[bar] = exp(logs / rows[bar])
  }

  function print_table(    bar) {
    print "| tenlay'"'"'s speed over | Rows | Geometric mean | Lowest | Highest |\n|---|---:|---:|---:|---:|"
    for (bar = 1; bar <= bars; ++bar) {
      printf "| [%s](../bench/results/%s) | %d | %.2f | %.2f | %.2f |\n", label[bar], file[bar], rows[bar], mean[bar],
        lowest[bar], highest[bar]
    }
  }

  function print_chart(    bar, bottom, row, tick, y) {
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
      printf "<text x=\"12\" y=\"%d\">%s</text>", y + 4, escaped(label[bar])
      printf "<path d=\"M%.1f %dH%.1f\" stroke=\"#9cc3e6\" stroke-width=\"16\"/>", x_of(1), y, x_of(mean[bar])
      printf "<text x=\"788\" y=\"%d\" text-anchor=\"end\" font-weight=\"bold\">%.1f&#215;</text>\n", y + 4, mean[bar]
      for (row = 1; row <= rows[bar]; ++row)
        printf "<circle cx=\"%.1f\" cy=\"%d\" r=\"2.5\" fill=\"#14456f\" opacity=\".7\"/>", x_of(ratio[bar, row]), y
      print ""
    }
    print "</svg>"
  }

  /^#|^$/ { next }
  NF == 1 { title = $0; next }
  { label[++bars] = $1; file[bars] = $2; read_ratios(bars, $2, $3, $4) }
  END {
    if (failed) exit 1
    if (form == "table") print_table(); else print_chart()
  }' headlines.txt
