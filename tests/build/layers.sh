#!/usr/bin/env bash
# Checks that the headers' includes point one way: only to the areas that the table allows, and never in a cycle.
# usage: layers.sh [INCLUDE_FOLDER]
set -euo pipefail
cd "${1:-$(dirname "$0")/../../include}"

# An area is a folder with its entry header. It may include itself, and these.
table='
  core:
  layout: core
  delegate: core layout
  cpu: core
  simd: core cpu
  kernels: core cpu simd
  engine: core layout cpu kernels
  ops: core layout cpu engine
  plan: core layout delegate
  net: core layout cpu plan engine ops
  io: core layout ops net
  interop: core layout delegate cpu ops plan net io
  compile_kernels: kernels engine
  tenlay: core layout delegate cpu ops plan io
'

mapfile -t headers < <(find tenlay -type f \( -name '*.hpp' -o -name '*.inl' \) | sort)
if [[ ${#headers[@]} -eq 0 ]]; then
  echo "error: $PWD/tenlay has no headers" >&2
  exit 1
fi

TABLE=$table awk '
  function fail(where, cause) {
    print where ": error: " cause
    failed = 1
  }

  function area_of(path, parts) {
    split(path, parts, /[\/.]/)
    return parts[2] == "tensor" ? "layout" : parts[2]  # tensor.hpp is a second entry header.
  }

  function visit(file, trail, i, target) {
    trail = trail file " -> "
    state[file] = "open"
    for (i = 1; i <= count[file]; ++i) {
      target = included[file, i]
      if (state[target] == "open")
        fail(place[file, i], "includes " target ", in a cycle: " substr(trail, index(trail, target " -> ")) target)
      else if (state[target] == "")
        visit(target, trail)
    }
    state[file] = "done"
  }

  BEGIN {
    for (row = split(ENVIRON["TABLE"], rows, "\n"); row > 0; --row) {
      sub(/:/, "", rows[row])
      for (i = split(rows[row], names, " "); i > 0; --i) allowed[names[1], names[i]] = 1
    }
    for (i = 1; i < ARGC; ++i) {
      is_header[ARGV[i]] = 1
      area = area_of(ARGV[i])
      if (!((area, area) in allowed)) fail(ARGV[i], "the table has no area " area)
    }
  }

  /^[ \t]*#[ \t]*include[ \t]*("|<tenlay\/)/ {
    split($0, parts, /["<>]/)
    target = parts[2]
    where = FILENAME ":" FNR
    # A relative path would hide its area.
    if (!(target in is_header))
      fail(where, "includes " target ", which is not the path of a header from tenlay/ on")
    else if (!((area_of(FILENAME), area_of(target)) in allowed))
      fail(where, "includes " target ", but " area_of(FILENAME) " may not include " area_of(target))
    included[FILENAME, ++count[FILENAME]] = target
    place[FILENAME, count[FILENAME]] = where
  }

  # Some macros put the namespace inside another, so config.hpp must be the first to open it.
  /^namespace tenlay/ && FILENAME ~ /hpp$/ && count[FILENAME] == 0 { fail(FILENAME ":" FNR, "opens the namespace before it includes core/config.hpp") }

  END {
    for (i = 1; i < ARGC; ++i) if (state[ARGV[i]] == "") visit(ARGV[i], "")
    exit failed
  }
' "${headers[@]}" >&2
