#!/usr/bin/env bash
# Checks of examples/cortex_m under QEMU. CTest runs each function below as: check.sh FUNCTION [ARGUMENT...]
# It sets SOURCE (the project), EMBED_MODEL (that program) and VECTORS (the outside test data).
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
  grep -q 'run_conv\|small_convolver' "$work/symbols" || fail "the symbols do not show the convolution"
  if grep -E 'malloc|gemm|transpose|convert|softmax|add_s8' "$work/symbols"; then fail "unused code was linked"; fi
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

wrong_output_fails() {
  needs_vectors
  cp -rL --no-preserve=mode "$VECTORS/ds_cnn_s" "$work/model"
  rm "$work/model/logits.npy" # That leaves expected.npy, which holds their softmax.
  if bash "$SOURCE/examples/cortex_m/run.sh" m4 "$work" "$work/model" >"$work/report"; then fail "it passed"; fi
  grep 'output: WRONG' "$work/report"
}

"$@"
