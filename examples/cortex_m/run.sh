#!/usr/bin/env bash
# Builds the firmware and runs it on QEMU. EMBED_MODEL is the path of that program, and FIRMWARE_MAIN that of another
# main.cpp.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

if [[ $# -lt 2 ]]; then
  echo "usage: run.sh m55|m33|m7|m4|m0 OUTPUT_FOLDER [MODEL...]" >&2
  exit 2
fi
core=$1 out=$2
shift 2

# Any later core runs the code of an M0, whose own board has too little RAM.
case $core in
  m55 | m33) board=mps3-an547 floats=hard external=0x60000000 ;;
  m7) board=mps2-an500 floats=hard external=0x60000000 ;;
  m4) board=mps2-an386 floats=hard external=0x21000000 ;;
  m0) board=mps2-an386 floats=soft external=0x21000000 ;;
  *) echo "run.sh: unknown core '$core'" >&2 && exit 2 ;;
esac

read -ra options <<<"${FIRMWARE_OPTIONS:--O2 -DTENLAY_STRIP_MESSAGES}"
mkdir -p "$out"
"${EMBED_MODEL:-embed_model}" "$out/sample.hpp" "$@"
compile=(arm-none-eabi-g++ -std=c++17 "${options[@]}" -mthumb -mcpu="cortex-$core" -mfloat-abi="$floats" -DTENLAY_MAX_RANK=4
  -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-use-cxa-atexit -ffunction-sections -fdata-sections
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wdouble-promotion -Werror -Wno-psabi
  -I"$here/../../include" -I"$here/../.." -I"$out")
"${compile[@]}" -c "$here/board.cpp" -o "$out/board.o"
"${compile[@]}" "${FIRMWARE_MAIN:-$here/main.cpp}" "$out/board.o" -nostartfiles \
  -Wl,--gc-sections,--defsym=external_start="$external" -T "$here/firmware.ld" -o "$out/firmware.elf"

echo "Cortex-${core^^} on QEMU's $board"
timeout 120 qemu-system-arm -M "$board" -nographic -semihosting -icount shift=0 -kernel "$out/firmware.elf" </dev/null 2>&1
