#!/usr/bin/env bash
# Checks of how the headers compile and link. CTest runs each function of this file, and of the two that it sources, as:
#   check.sh FUNCTION [ARGUMENT...]
# It sets CXX, SOURCE (the project), PROGRAMS (the built ones), XSIMD and DLPACK (include folders) and WARNINGS.
set -euo pipefail

here=$SOURCE/tests/build
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

read -ra warning_flags <<<"$WARNINGS"
# xsimd is deliberately not a system header here, as it may not be for a user.
flags=(-std=c++17 "${warning_flags[@]}" -Werror -I"$SOURCE/include" -I"$SOURCE" -I"$XSIMD" -I"$DLPACK")
embedded=(-fno-exceptions -fno-rtti -fno-threadsafe-statics)

# Fails if a line of the input matches.
forbid() {
  if grep -E "$1"; then
    echo "error: $2" >&2
    return 1
  fi
}

# ExecuTorch's headers come only with the cross-checks, where executorch_check.cpp includes ours for it first.
each_header_alone() {
  find "$SOURCE/include/tenlay/$1" -maxdepth "$2" -name '*.hpp' ! -name 'executorch*.hpp' -print0 |
    xargs -0 -I{} clang++ "${flags[@]}" -fsyntax-only -include {} -x c++ /dev/null
}

# Not -M, under which clang also lists what `__has_include` finds.
headers_read() { "$CXX" "${flags[@]}" -E "$@" -x c++ /dev/null | sed -nE 's/^# [0-9]+ "(.*)".*/\1/p' | sort -u | grep .; }

light_headers_stay_light() {
  local simd='intrin\.h|xsimd|arm_neon'
  for header in core layout delegate cpu plan; do
    headers_read -include "tenlay/$header.hpp" >"$header"
    forbid "$simd" "$header.hpp includes a SIMD header" <"$header"
  done
  headers_read -DTENLAY_SEPARATE_KERNELS -include tenlay/ops.hpp >ops
  forbid "$simd" "with separate kernels, ops.hpp includes a SIMD header" <ops
  forbid '/(iostream|string|thread)( |$)' "the operators include a hosted header" <ops
}

strict_flags_and_no_heap() {
  "$CXX" "${flags[@]}" "${embedded[@]}" -O2 "$@" "$here/strict.cpp" -o strict
  ./strict
  nm -uC strict | forbid 'alloc|free|operator (new|delete)|guard_acquire|abort' "the caller's memory was not enough"
}

every_header_after_foreign_macros() {
  "$CXX" "${flags[@]}" -fsyntax-only -include "$here/foreign_macros.hpp" "$here/hosted.cpp"
}

fixed_target_links_one_tier() {
  "$CXX" "${flags[@]}" -O2 -mavx2 -mfma -mf16c "$here/fixed_target.cpp" -o fixed
  qemu-x86_64 -cpu Haswell ./fixed 2>/dev/null
  strings fixed >names
  grep -q conv_s8_avx2 names
  forbid '_(scalar|portable|avx512)' "a kernel that cannot be chosen was linked" <names
}

mixed_flags() {
  "$CXX" "${flags[@]}" "$1" -mavx2 -mfma -c "$here/mixed_flags_avx2.cpp" -o avx2.o
  "$CXX" "${flags[@]}" "$1" -c "$here/mixed_flags_main.cpp" -o main.o
  for objects in "avx2.o main.o" "main.o avx2.o"; do
    # shellcheck disable=SC2086
    "$CXX" $objects -o mixed
    qemu-x86_64 -cpu Nehalem ./mixed
    ./mixed
  done
  nm avx2.o | awk '$2 == "W" { print $3 }' | forbid_shared_avx avx2.o
}

# A run reaches only some functions. No shared symbol may hold a VEX instruction, whether it ran or not.
# Takes an object file, and reads the names of its shared functions.
forbid_shared_avx() {
  sed 's/.*/<&>:/' >shared
  llvm-objdump-19 -d --no-show-raw-insn "$1" |
    awk 'FILENAME == "shared" { shared[$1]; next } /^[0-9a-f]+ </ { name = $2 } name in shared && $2 ~ /^v/ { print name }' shared - |
    sort -u >with_avx
  grep -qE 'isa_[01]+' with_avx # Or the search itself is broken.
  awk '!/isa_[01]+/' with_avx | c++filt | forbid . "these functions lack TENLAY_KEYED or the keyed namespace"
}

# Files that differ in a macro each get a right result, and do not link if they pass a view to each other.
# Takes the compiler.
mixed_macros() {
  local CXX=$1
  "$CXX" "${flags[@]}" -c "$here/mixed_macros.cpp" -o plain.o
  for macro in TENLAY_MAX_RANK=4 TENLAY_STRIP_MESSAGES TENLAY_SMALL_CORE=1 TENLAY_FIXED_TARGET=1 TENLAY_NO_XSIMD; do
    "$CXX" "${flags[@]}" -DOTHER -D$macro -ffunction-sections -c "$here/mixed_macros.cpp" -o other.o
    for objects in "plain.o other.o" "other.o plain.o"; do
      # shellcheck disable=SC2086
      "$CXX" $objects -Wl,--gc-sections -o mixed
      ./mixed
    done
    [[ $macro == TENLAY_NO_XSIMD ]] || if "$CXX" plain.o other.o -o mixed 2>refusal; then return 1; fi
  done
  grep -q 'undefined reference.*rank_of' refusal
}

# What the headers compile inline, in a file with odd flags and in a plain one that links with it. Takes the compiler.
headers_under_odd_flags() {
  "$1" "${flags[@]}" -O3 -funsigned-char -fshort-enums -ffast-math -DODD -c "$here/nans.cpp" -o odd.o
  "$1" "${flags[@]}" -c "$here/nans.cpp" -o plain.o
  "$1" -ffast-math odd.o plain.o -o nans
  ./nans
}

dispatch_on() {
  qemu-x86_64 -cpu "$1" "$PROGRAMS/tour" >output 2>/dev/null
  [[ $(grep -c "_$2 " output) == 3 ]]
}

# Takes the compiler. clang 14 fails it: in a chain of steps it tests for null at each, three instructions more.
zero_cost() {
  "$1" "${flags[@]}" -O2 -DTENLAY_SEPARATE_KERNELS -ffunction-sections -fno-stack-protector -c "$here/zero_cost.cpp"
  objdump -dr --no-show-raw-insn zero_cost.o | awk '
    /^[0-9a-f]+ </ { name = $2; gsub(/[<>:]|\.cold/, "", name); next }
    /R_[A-Z0-9_]*(PLT32|CALL26|JUMP26)/ { calls[name] = calls[name] " " $3; next }
    /^ +[0-9a-f]+:\t/ && !/nop|xchg +%ax,%ax/ { size[name]++ }
    END {
      for (name in size) {
        raw = name
        if (sub(/^typed_/, "raw_", raw)) fault = size[name] > size[raw] || calls[name] != calls[raw]
        else if (name ~ /^copy_/) fault = calls[name] !~ /^( memcpy[^ ]*)?$/
        else continue
        print (fault ? "FAULT" : "fine"), name, size[name], "instructions;", raw, size[raw], "; calls:" calls[name]
      }
    }' | tee verdicts
  [[ $(grep -c ^fine verdicts) == $(grep -cE '^[a-z_*]+ (typed|copy)_' "$here/zero_cost.cpp") ]]
}

misuse() {
  local compile=("$CXX" "${flags[@]}" -DTENLAY_SEPARATE_KERNELS -fsyntax-only "$here/misuse.cpp")
  "${compile[@]}"
  sed -nE 's/^#.*defined\((.*)\) +\/\/ expect: /\1 /p' "$here/misuse.cpp" >cases
  [[ -s cases ]]
  while read -r name expected; do
    if "${compile[@]}" -D"$name" 2>diagnostic || ! grep -qE "$expected" diagnostic; then
      cat diagnostic
      echo "error: $name must fail to compile, and say: $expected"
      return 1
    fi
  done <cases
}

dangling() {
  local compile=("$CXX" "${flags[@]}" -DTENLAY_SEPARATE_KERNELS -fsyntax-only "$here/dangling.cpp")
  "${compile[@]}"
  [[ $CXX != *clang* ]] || compile+=(-ferror-limit=0)
  if "${compile[@]}" -w -DDANGLING 2>diagnostic; then return 1; fi
  diff <(grep -n '// refused$' "$here/dangling.cpp" | cut -d: -f1) \
    <(grep -oE 'dangling.cpp:[0-9]+:[0-9]+: +(error|required from here|note: in instantiation)' diagnostic | cut -d: -f2 | sort -nu)
}

# The one error must hold the outcome, the rule, the value and the limit.
require_says_why() {
  local compile=("$CXX" "${flags[@]}" -fsyntax-only "$here/require.cpp")
  "${compile[@]}" -DHEIGHT=256
  if "${compile[@]}" -DHEIGHT=257 2>diagnostic; then return 1; fi
  cat diagnostic
  [[ $(grep -c 'error:' diagnostic) == 1 ]]
  grep -qE 'error:.*rejected.*view_axis_product.*got<65792>.*limit<65536>' diagnostic
}

bounds_checks() {
  "$CXX" "${flags[@]}" "$here/bounds.cpp" -o bounds
  ./bounds inside
  if ./bounds past it 2>message; then return 1; fi
  grep -F "index 3 is outside axis 1, whose size is 3" message
}

# Builds and runs a program that needs nothing but the headers.
program() {
  [[ -f $1 ]] || exit 77
  "$CXX" "${flags[@]}" -O2 "$@" -o program
  ./program
}

# Each cpp block of a page is a whole file. Those with a main are run.
code_in_docs() {
  awk '/^```cpp/ { file = "block" ++count ".cpp"; next } /^```/ { file = "" } file { print > file }' "$SOURCE/README.md" "$SOURCE"/docs/*.md
  for block in block*.cpp; do
    if grep -q '^int main' "$block"; then
      "$CXX" "${flags[@]}" -DTENLAY_SEPARATE_KERNELS "$block" "$1" -pthread -o block
      ./block
    else
      "$CXX" "${flags[@]}" -fsyntax-only "$block"
    fi
  done
}

# Exits with 66 if ThreadSanitizer sees a race. It needs addresses that are not randomized.
shared_by_threads() {
  "$CXX" "${flags[@]}" -O1 -g1 -fsanitize=thread -pthread "$here/threads.cpp" -o threads
  setarch -R ./threads
  if setarch -R ./threads with-one-scratch 2>report; then return 1; fi
  grep -q 'ThreadSanitizer: data race' report
}

out_of_memory() {
  "$CXX" "${flags[@]}" -DTENLAY_SEPARATE_KERNELS "$here/out_of_memory.cpp" "$1" -o out_of_memory
  mkdir files
  (cd files && ../out_of_memory)
}

# shellcheck source=tests/build/consumers.sh
source "$here/consumers.sh"
# shellcheck source=tests/build/toolchains.sh
source "$here/toolchains.sh"

"$@"
