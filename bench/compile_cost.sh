#!/usr/bin/env bash
# What tenlay adds to a build at -O2: seconds of processor time, the best of three, and KiB of code and constants.
# usage: [CXX=clang++] compile_cost.sh [FLAG...], such as -I with xsimd's folder.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
compile=("${CXX:-g++}" -std=c++17 -O2 -I"$root/include" "$@" -c -o "$work/object.o")
TIMEFORMAT='%U %S'

# Prints two cells of a table.
cost() {
  : >"$work/times"
  for _ in 1 2 3; do { time "${compile[@]}" "$@" 2>&3; } 3>&2 2>>"$work/times"; done
  awk 'NR == 1 || $1 + $2 < best { best = $1 + $2 } END { printf " %.2f |", best }' "$work/times"
  size "$work/object.o" | awk 'NR == 2 { printf " %.0f |", $4 / 1024 }'
}

row() {
  printf '| %s |' "$1"
  cost "${@:2}"
  cost -DTENLAY_SEPARATE_KERNELS "${@:2}"
  echo
}

# No two are alike, so the compiler can reuse no result.
thousand_assertions() {
  local sets=(element_count axis_product executorch_1_5 vela) size set
  echo '#include <tenlay/delegate.hpp>'
  echo 'using namespace tenlay::ethos_u55;'
  for size in {1..500}; do
    set=rules::${sets[size % 4]}
    echo "static_assert(check_view({1, 3, $size, 8}, {3, $size, 8}, tenlay::dtype::i8, $set).accepted());"
    echo "static_assert(check_permute({2, 3, $size, 8}, {0, 2, 3, 1}, tenlay::dtype::i8, $set).accepted());"
  done
}

"${compile[0]}" --version | sed -n 1p
printf '\n| A file that | header-only, s | KiB | separate kernels, s | KiB |\n|---|---:|---:|---:|---:|\n'
for header in core layout cpu delegate plan io ops tenlay; do
  row "includes $header.hpp" -include "tenlay/$header.hpp" -x c++ /dev/null
done
thousand_assertions >"$work/assertions.cpp"
row "makes 1,000 delegate assertions" "$work/assertions.cpp"
while read -r name header; do
  row "uses $name" -DUSE_"$name" -DHEADER="<tenlay/$header.hpp>" "$root/bench/compile_cost.cpp"
done < <(sed -nE 's|.*\(USE_(\w+)\) +// |\1 |p' "$root/bench/compile_cost.cpp")
row "uses conv2d_s8, by tenlay.hpp" -DUSE_conv2d_s8 -DHEADER='<tenlay/tenlay.hpp>' "$root/bench/compile_cost.cpp"
printf '| compiles the kernels | - | - |'
cost -DTENLAY_SEPARATE_KERNELS "$root/.cmake/kernels.cpp"
echo
