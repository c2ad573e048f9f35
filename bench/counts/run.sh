#!/usr/bin/env bash
# Prints the instructions for each multiply-add of the benchmarks' rows on Arm CPUs, counted under QEMU.
set -euo pipefail
cd "$(dirname "$0")/../.."
out=build/counts
mkdir -p $out

flags=(-std=c++17 -O2 -Wno-psabi -Iinclude -I. -DTENLAY_NO_XSIMD -DTENLAY_FIXED_TARGET=0
  bench/counts/count.cpp bench/{table,totals,workload}.cpp)
g++ -std=c++17 -O2 -I. -shared -fPIC bench/counts/qemu_plugin.cpp -o $out/plugin.so
aarch64-linux-gnu-g++ "${flags[@]}" bench/counts/linux_counter.cpp -static -o $out/aarch64
for core in m55 m4; do
  arm-none-eabi-g++ "${flags[@]}" bench/counts/systick_counter.cpp tests/cross/bare_metal/start.S -mthumb \
    -mcpu=cortex-$core -mfloat-abi=hard -ffunction-sections --specs=rdimon.specs -o $out/$core \
    -Wl,--gc-sections,-Ttext-segment=0x60000000,--section-start=.vectors=0
done

# The M4's code runs on the M55's board, which has the memory.
counts_of() {
  local arguments=("$1" "bench/workloads/$1.tsv" "$2")
  local board=(qemu-system-arm -M mps3-an547 -display none -serial none -monitor none -semihosting -icount shift=0)
  case $2 in
    mve) "${board[@]}" -kernel $out/m55 -append "${arguments[*]}" ;;
    dsp) "${board[@]}" -kernel $out/m4 -append "${arguments[*]}" ;;
    *) qemu-aarch64 -cpu max -plugin $out/plugin.so $out/aarch64 "${arguments[@]}" ;;
  esac
}

# table FAMILY TIER=LIMIT..., where the limit is the count of a loop with only the multiplies.
table() {
  local family=$1 counts files=("$out/names")
  shift
  { echo "$family" && echo --- && grep -v '^#' "bench/workloads/$family.tsv" | tail -n +2 | cut -f1 && echo limit; } >$out/names
  for entry in "$@"; do
    files+=("$out/${entry%=*}")
    counts=$(counts_of "$family" "${entry%=*}")
    printf '%s\n' "${entry%=*}" ---: "$counts" "${entry#*=}" >"${files[-1]}"
  done
  paste -d'|' "${files[@]}" | grep -v '|-$' | sed 's/|/ | /g; s/.*/| & |/'
  echo
}

table conv_s8 neon=0.250 neon_dotprod=0.063 neon_i8mm=0.031 mve=0.063 dsp=0.500
table gemm_bf16 neon=0.250 neon_bf16=0.125
table linear_8da4w neon=0.125 neon_dotprod=0.063 neon_i8mm=0.031
