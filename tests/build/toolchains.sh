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

for_windows() {
  x86_64-w64-mingw32-g++-posix "${flags[@]}" -O2 -static "$here/hosted.cpp" -o hosted.exe
  export WINEPREFIX=$work/wine WINEDEBUG=-all
  local outcome=0
  wine hosted.exe || outcome=$?
  wineserver -k
  return $outcome
}
