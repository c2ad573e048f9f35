#!/usr/bin/env bash
# Prints, one on each line, the flags with which clang compiles for a Cortex-M55 against arm-none-eabi-g++'s libraries.
set -euo pipefail
core=(-mthumb -mcpu=cortex-m55 -mfloat-abi=hard)
printf '%s\n' --target=arm-none-eabi "${core[@]}" -fshort-enums -nostdlibinc
arm-none-eabi-g++ "${core[@]}" -E -v -x c++ /dev/null 2>&1 | sed -n 's|^ \(/[^ ]*arm-none-eabi/include[^ ]*\)$|-isystem\1|p'
