#!/usr/bin/env bash
# Prints llvm-mca's cycles for the inner loops of the AArch64 products, as g++ compiles them.
# Fails if one spills, or on the big core falls below its share of the multiply pipes' peak.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

aarch64-linux-gnu-g++ -std=c++17 -O2 -Iinclude -DTENLAY_NO_XSIMD -DTENLAY_SEPARATE_KERNELS -S .cmake/kernels.cpp -o - |
  c++filt | sed -E 's/tenlay::detail:://g; s/isa_[0-9]+:://g' >"$work/kernels.s"
multiplies='^\s(smlal2?|smull2?|mul|sdot|smmla|fmla|bfdot)\s+v'

# Of a function's loops that hold no other, the one with the most multiplies.
inner_loop() {
  awk -v wanted="$1" -v multiplies="${multiplies//\\s/[ \\t]}" '
    /^[a-z].*:$/ { inside = index($0, wanted) > 0 }
    !inside || /^[ \t]*(\/\/|#|\.[a-z]|$)/ { next }
    /^\.L[0-9]+:/ { start[substr($1, 1, length($1) - 1)] = count + 1 }
    /^\./ || /^[a-z].*:$/ { next }
    { line[++count] = $0 }
    $NF in start {
      found = 0
      for (i = start[$NF]; i <= count; ++i) found += line[i] ~ multiplies
      if (start[$NF] > last_end && found > most) { most = found; from = start[$NF]; to = count }
      last_end = count
    }
    END { for (i = from; most && i <= to; ++i) print line[i]; exit !most }' "$work/kernels.s"
}

cycles() {
  llvm-mca-19 -mtriple=aarch64 -mcpu="$1" -iterations=200 "$2" | awk '/^Total Cycles/ { printf "%.1f", $3 / 200 }'
}

# row NAME FUNCTION [LEAST_PERCENT]. Without the last, nothing is checked.
row() {
  inner_loop "$2" >"$work/loop.s"
  # The same multiplies, each on a register of its own, so that only the pipes hold them up.
  grep -E "$multiplies" "$work/loop.s" | awk '{ sub(/v[0-9]+/, "v" 2 + NR % 30); gsub(/, *v[0-9]+/, ", v0"); print }' >"$work/peak.s"
  local spills share
  spills=$(grep -cE '\[(sp|x29)' "$work/loop.s" || true)
  printf '| %s | %d | %d | %d |' "$1" "$(wc -l <"$work/loop.s")" "$(wc -l <"$work/peak.s")" "$spills"
  for core in neoverse-v2 cortex-a510; do
    read -r loop peak <<<"$(cycles $core "$work/loop.s") $(cycles $core "$work/peak.s")"
    share=$(awk "BEGIN { printf \"%d\", 100 * $peak / $loop + 0.5 }")
    printf ' %s | %s | %d%% |' "$loop" "$peak" "$share"
    [[ $core != neoverse-v2 || $# == 2 || ($share -ge ${3:-} && $spills == 0) ]] || failed+=("$1")
  done
  echo
}

failed=()
echo '| Loop | Instructions | Multiplies | Spills | Neoverse V2 | Limit | Share | Cortex-A510 | Limit | Share |'
echo '|---|---:|---:|---:|---:|---:|---:|---:|---:|---:|'
row conv_s8_neon 'accumulate_dense<neon::int16_pairs, (conv_finish)0, 6, 4>' 85
row conv_s8_neon_dotprod 'accumulate_dense<neon_dotprod::byte_quads, (conv_finish)2, 6, 4>' 85
row conv_s8_neon_i8mm 'accumulate_dense<neon_i8mm::byte_matrices, (conv_finish)2, 6, 4>' 85
row gemm_bf16_neon 'multiply_tile<neon::widened_bf16, 2, 10, 1>' 85
row gemm_bf16_neon_bf16 'multiply_tile<neon_bf16::bf16_pairs, 4, 6, 1>' 85
# These also convert and scale their sums, in the same pipes.
row linear_8da4w_neon 'quantized_tile<neon::nibble_pairs, (weight_kind)0, 4, 2, false>' 75
signed_tile() { echo "quantized_tile<neon::signed_weights<(weight_kind)$1, $2l>, (weight_kind)$1, 6, 2, $3>"; }
row linear_8da4w_neon_dotprod "$(signed_tile 0 4 false)" 75
row 'the same, by_group' "$(signed_tile 0 4 true)" 0
# Many rows share the unpacking of a panel, and then run the loop for bytes.
row linear_8da4w_neon_i8mm "$(signed_tile 2 8 false)" 75
row 'the same, by_group' "$(signed_tile 2 8 true)" 0
row 'the same, up to 12 rows' "$(signed_tile 0 8 false)" 0
# These also interleave their taps.
row depthwise_s8_neon 'slide_rows<neon::int16_pairs, 3, 1>' 0
row depthwise_s8_neon_dotprod 'slide_rows<neon_dotprod::byte_quads, 3, 1>' 0
if ((${#failed[@]} > 0)); then
  echo "error: spills or too few multiplies for each cycle in: ${failed[*]}" >&2
  exit 1
fi
