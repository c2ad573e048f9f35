#!/usr/bin/env bash
# Checks of embedded models under QEMU. CTest runs each function below as: check.sh FUNCTION [ARGUMENT...]
# It sets SOURCE (the project), EMBED_MODEL and LAB (those programs), CXX (this machine's compiler) and
# VECTORS (the outside test data).
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "error: $1" >&2
  exit 1
}

needs_vectors() { [[ -d $VECTORS ]] || exit 77; }

# run CORE MODEL_COUNT [FOLDER...]
run() {
  bash "$SOURCE/examples/cortex_m/run.sh" "$1" "$work" "${@:3}" | tee "$work/report"
  [[ $(grep -c '^output: as expected' "$work/report") == "$2" ]] || fail "expected $2 outputs"
}

at_most() {
  local found
  found=$(sed -n "s/^$1: //p" "$work/report")
  ((found > 0 && found <= $2)) || fail "$1: $found is over $2"
}

# The counts are exact, so they do not depend on the machine.
ds_cnn() {
  needs_vectors
  run "$1" 1 "$VECTORS/ds_cnn_s"
  at_most instructions "$2"
  at_most "code bytes" 20480
  at_most "arena bytes" 20480
  at_most "stack bytes" 2048
}

public_vectors() {
  needs_vectors
  run "$1" 42 "$VECTORS"/{conv_s8,avg_pool_s8,max_pool_s8}/*
}

seeded() {
  run "$1" 1
  arm-none-eabi-nm -C "$work/firmware.elf" >"$work/symbols"
  grep -q 'run_dense' "$work/symbols" || fail "the symbols do not show the convolution"
  if grep -E 'malloc|gemm|transpose|convert|softmax|add_s8|pack_filter' "$work/symbols"; then fail "unused code was linked"; fi
}

# Each count is a percentage of that with usual biases. Scalar code would take the M55 over 1000.
odd_constants() {
  FIRMWARE_MAIN=$SOURCE/tests/firmware/odd_constants.cpp run "$1" 0
  for layer in dense depthwise; do
    at_most "$layer, one large" 110
    at_most "$layer, all large" "$2"
    at_most "$layer, all extreme" "$3"
  done
}

# cell STRATEGY COLUMN, of the lab's table.
cell() { awk -F, -v row="$1" -v name="$2" 'NR == 1 { for (i = 1; i <= NF; ++i) if ($i == name) at = i } $1 == row { print $at }' "$work/table"; }

cell_at_most() {
  local found
  found=$(cell "$1" "$2")
  ((found > 0 && found <= $3)) || fail "$2 under $1: $found is over $3"
}

gives_expected_outputs() {
  needs_vectors
  local folder=$VECTORS/models/$2
  "$LAB" "$folder/model.tflite" --core "$1" --inputs "$folder/0/inputs" --outputs "$work/outputs" --csv | tee "$work/table"
  for expected in "$folder"/0/expected/*; do cmp --ignore-initial=128 "$expected" "$work/outputs/${expected##*/}"; done
}

# streamed MODEL=MOST_ARENA...
streamed() {
  for entry in "$@"; do
    gives_expected_outputs m55 "${entry%=*}"
    cell_at_most streamed arena_bytes "${entry#*=}"
    cell_at_most streamed instructions $(($(cell fused instructions) * 11 / 10))
  done
}

# published CORE MODEL[=MOST_INSTRUCTIONS]...
published() {
  for entry in "${@:2}"; do
    gives_expected_outputs "$1" "${entry%=*}"
    [[ $entry == *=* ]] || continue
    cell_at_most nhwc_io instructions "${entry#*=}"
    cell_at_most fused stack_bytes 2047
    [[ $entry != keyword_spotting=* ]] || cell_at_most nhwc_io code_bytes 24000
  done
}

every_operator() {
  local network=$SOURCE/tests/firmware/every_operator.txt
  "$LAB" "$network" --runs 1 --outputs "$work/here" --csv
  "$LAB" "$network" --core "$1" --outputs "$work/board" --csv --html "$work/page" | tee "$work/table"
  diff -r "$work/here" "$work/board"
  for strategy in legacy explicit nhwc_io fused streamed; do cell_at_most $strategy stack_bytes 2047; done
  grep -q 'Instructions by layer' "$work/page" || fail "the page has no instructions"
}

# No plan fits in one byte, so it takes the least.
every_band() {
  local network=$SOURCE/tests/firmware/every_band.txt outcome=0
  "$LAB" "$network" --runs 1 --outputs "$work/here" --csv
  "$LAB" "$network" --core "$1" --ram 1 --outputs "$work/board" --csv >"$work/table" || outcome=$?
  [[ $outcome == 2 ]] || fail "the lab ended with $outcome"
  diff -r "$work/here" "$work/board"
  cell_at_most streamed arena_bytes $(($(cell nhwc_io arena_bytes) / 2))
  cell_at_most streamed stack_bytes 2047
}

# Takes options for g++, which come after the usual ones.
with_options() { FIRMWARE_OPTIONS=${*:2} run "$1" 1 "$SOURCE/tests/firmware/every_operator.txt"; }

with_clang() {
  run m55 1 "$SOURCE/tests/firmware/every_operator.txt"
  mapfile -t target < <("$SOURCE/tests/cross/clang_flags.sh")
  for core in m55 m4; do
    clang++-19 "${target[@]}" -mcpu=cortex-$core -std=c++20 -O2 -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections \
      -Wall -Wextra -Wpedantic -Wconversion -Werror -DTENLAY_MAX_RANK=4 -I"$SOURCE/include" -I"$SOURCE" -I"$work" \
      -c "$SOURCE/examples/cortex_m/main.cpp" -o "$work/main.o"
    arm-none-eabi-g++ -mthumb -mcpu=cortex-m55 -mfloat-abi=hard "$work"/{main,board}.o -nostartfiles -o "$work/firmware.elf" \
      -Wl,--gc-sections,--no-warn-execstack,--defsym=external_start=0x60000000 -T "$SOURCE/examples/cortex_m/firmware.ld"
    qemu-system-arm -M mps3-an547 -display none -semihosting -icount shift=0 -kernel "$work/firmware.elf"
  done
}

fits() {
  local lab=("$LAB" ds_cnn --core m55 --csv) outcome=0
  "${lab[@]}" >"$work/table"
  local ram=$(($(cell fused arena_bytes) + $(cell fused stack_bytes))) flash
  flash=$(cell fused flash_bytes)
  "${lab[@]}" --ram $ram --flash "$flash" >"$work/table"
  [[ $(cell fused fits) == yes ]] || fail "it should just fit"
  "${lab[@]}" --ram 1K --flash 1K 2>"$work/report" >"$work/table" || outcome=$?
  [[ $outcome == 2 && $(cell fused fits) == no ]] || fail "it should not fit"
  grep 'does not fit in RAM.*Shrink' "$work/report"
  grep 'does not fit in flash.*Shrink' "$work/report"
  "${lab[@]}" --ram 16K >"$work/table"
  [[ $(cell fused fits) == no && $(cell streamed fits) == yes ]] || fail "it should fit only when streamed"
}

the_guide() {
  needs_vectors
  cd "$work"
  awk '/^```/ { file = $0 == "```cmake" ? "CMakeLists.txt" : $0 == "```c++" ? "main.cpp" : $0 == "```sh" ? "run.sh" : ""; next }
    file { print > file }' "$SOURCE/docs/guide_firmware.md"
  cp "$VECTORS/models/keyword_spotting/model.tflite" keywords.tflite
  TENLAY=$SOURCE CMAKE_PROGRAM_PATH=$(dirname "$EMBED_MODEL") bash -e run.sh 2>&1 | tee report
  grep -E '^class [0-9]+$' report
}

# Two headers in one file, under sanitizers, and then what must not compile.
on_this_machine() {
  "$EMBED_MODEL" "$work/every.hpp" "$SOURCE/tests/firmware/every_operator.txt" --strategy fused
  "$EMBED_MODEL" "$work/2 Spotting!.hpp" ds_cnn
  local compile=("$CXX" -std=c++17 -I"$SOURCE/include" -I"$work" -DTENLAY_NO_XSIMD "$SOURCE/tests/firmware/two_models.cpp")
  local small=(-DTENLAY_SMALL_CORE=1 -DTENLAY_FIXED_TARGET=1)
  "${compile[@]}" "${small[@]}" -fsanitize=address,undefined -fno-sanitize-recover=all -o "$work/two_models"
  "$work/two_models"
  refused() {
    if "${compile[@]}" -fsyntax-only "${@:2}" 2>"$work/report"; then fail "it compiled with ${*:2}"; fi
    grep -m1 "$1" "$work/report"
  }
  refused 'arena is too small' "${small[@]}" -DSMALL_ARENA
  refused 'error.*order<' "${small[@]}" -DWRONG_LAYOUT
  refused 'build for a little-endian Cortex-M'
}

wrong_output_fails() {
  needs_vectors
  cp -rL --no-preserve=mode "$VECTORS/ds_cnn_s" "$work/model"
  rm "$work/model/logits.npy" # That leaves expected.npy, which holds their softmax.
  if bash "$SOURCE/examples/cortex_m/run.sh" m4 "$work" "$work/model" >"$work/report"; then fail "it passed"; fi
  grep 'output: WRONG' "$work/report"
}

"$@"
