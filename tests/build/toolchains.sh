# Checks under other compilers and targets. Sourced by check.sh, which sets the variables.
# shellcheck shell=bash disable=SC2154

# The target is fixed there.
with_32_bit_sizes() {
  i686-linux-gnu-g++ "${flags[@]}" "${embedded[@]}" -O2 -static -DTENLAY_SEPARATE_KERNELS "$here/strict.cpp" \
    "$SOURCE/.cmake/kernels.cpp" -o strict
  qemu-i386 ./strict
}

# There int32_t is long and char is unsigned.
compiles_for_cortex_m() {
  for file in strict fixed_target; do
    arm-none-eabi-g++ "${flags[@]}" "${embedded[@]}" -O2 -mthumb -mcpu=cortex-m55 -c "$here/$file.cpp"
  done
}

# Android and macOS build with clang.
clang_for_aarch64() {
  clang++-19 --target=aarch64-linux-gnu "${flags[@]}" "${embedded[@]}" -O2 -static "$here/strict.cpp" -o strict
  for cpu in max cortex-a76 cortex-a53; do qemu-aarch64 -cpu $cpu ./strict; done
}

clang_for_cortex_m() {
  mapfile -t target < <("$SOURCE/tests/cross/clang_flags.sh")
  clang++-19 "${target[@]}" "${flags[@]}" "${embedded[@]}" -O2 -c "$here/strict.cpp"
}

mdspan() {
  clang++-19 "${flags[@]}" -std=c++23 -stdlib=libc++ -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_DEBUG \
    "$SOURCE/tests/interop/mdspan_check.cpp" -o mdspan
  ./mdspan
}

# Compiles under each standard, and runs under the last.
each_standard() {
  for standard in 17 20; do "$@" "${flags[@]}" -std=c++$standard -fsyntax-only "$here/hosted.cpp"; done
  "$@" "${flags[@]}" -std=c++2b -O2 "$here/hosted.cpp" -o hosted
  ./hosted
}

# Takes a package of conda-forge, and its compiler's name.
newest() {
  command -v micromamba || exit 77
  micromamba create --yes --quiet --prefix "$work/newest" --override-channels -c conda-forge "$1"
  "newest/bin/$2" --version
  LD_LIBRARY_PATH=$work/newest/lib each_standard "newest/bin/$2"
}

under_wine() {
  export WINEPREFIX=$work/wine WINEDEBUG=-all
  local outcome=0
  wine "$1" || outcome=$?
  wineserver -k
  return $outcome
}

for_windows() {
  x86_64-w64-mingw32-g++-posix "${flags[@]}" -O2 -static "$here/hosted.cpp" -o hosted.exe
  under_wine hosted.exe
}

# As clang-cl compiles, but over MinGW's headers. Takes the architecture, and further options.
as_msvc() {
  local library
  library=$(x86_64-w64-mingw32-g++-posix -print-file-name=include/c++)
  clang++-19 --target="$1-pc-windows-msvc" -fms-compatibility-version=19.40 -fno-ms-compatibility -fgnuc-version=12 \
    -nostdlibinc -isystem "$library" -isystem "$library/x86_64-w64-mingw32" -idirafter /usr/x86_64-w64-mingw32/include \
    -include "$here/mingw_as_msvc.hpp" -fno-delayed-template-parsing "${flags[@]}" "${@:2}"
}

mixed_flags_under_msvc_abi() {
  as_msvc x86_64 "${embedded[@]}" -mavx2 -mfma -c "$here/mixed_flags_avx2.cpp" -o avx2.obj
  llvm-nm-19 --defined-only avx2.obj | awk '$2 == "T" { print $3 }' | forbid_shared_avx avx2.obj
}

runs_under_msvc_abi() {
  as_msvc x86_64 -fsyntax-only -include tenlay/tenlay.hpp -include tenlay/io/tflite.hpp -include tenlay/io/blob.hpp \
    -include tenlay/io/gguf.hpp -x c++ /dev/null
  as_msvc x86_64 "${embedded[@]}" -O2 -mavx2 -mfma -c "$here/mixed_flags_avx2.cpp" -o avx2.obj
  as_msvc x86_64 "${embedded[@]}" -O2 -c "$here/mixed_flags_main.cpp" -o main.obj
  clang --target=x86_64-w64-mingw32 -fuse-ld=lld -static avx2.obj main.obj -o mixed.exe \
    -L"$(dirname "$(x86_64-w64-mingw32-g++-posix -print-libgcc-file-name)")" \
    -Wl,-u,___chkstk_ms,-Xlink=-alternatename:__chkstk=___chkstk_ms,-Xlink=-alternatename:_fltused=___chkstk_ms
  under_wine mixed.exe
  if as_msvc x86_64 -fdelayed-template-parsing -fsyntax-only -include tenlay/ops/copy.hpp -x c++ /dev/null 2>refusal; then return 1; fi
  grep -q 'tenlay: compile with -fno-delayed-template-parsing' refusal
}

# Neither system is here. Their answers are tested in tests/cpu, and this checks that the questions are asked.
asks_macos_and_windows_on_arm() {
  echo 'bool has(tenlay::isa tier) { return tenlay::cpu_has(tier); }' >asks.cpp
  as_msvc aarch64 -include tenlay/cpu/isa.hpp -c asks.cpp -o asks.obj
  llvm-nm-19 -u asks.obj | grep __imp_IsProcessorFeaturePresent
  mkdir sys
  echo 'extern "C" int sysctlbyname(const char*, void*, size_t*, void*, size_t);' >sys/sysctl.h
  for architecture in x86_64 aarch64; do
    clang++-19 --target=$architecture-linux-gnu "${flags[@]}" -I. -include stddef.h -include cstdint -include string_view \
      -U__linux__ -D__APPLE__ -include tenlay/cpu/isa.hpp -c asks.cpp
    llvm-nm-19 -u asks.o | grep sysctlbyname
  done
}

# With a fixed target, as users build it. The presets of these names run the kernel tests.
for_armv7() {
  arm-linux-gnueabihf-g++ "${flags[@]}" "${embedded[@]}" -O2 -mfpu=neon-vfpv4 -Wno-psabi -static "$here/strict.cpp" -o strict
  qemu-arm -cpu cortex-a7 ./strict
  strings strict | grep conv_s8_portable
}

for_wasm() {
  em++ "${flags[@]}" "${embedded[@]}" -O2 -msimd128 -c "$here/strict.cpp"
  llvm-objdump-19 -d strict.o | grep -c i32x4.dot_i16x8_s
  em++ strict.o -sEXIT_RUNTIME -sSINGLE_FILE -o strict.js
  node strict.js
}
