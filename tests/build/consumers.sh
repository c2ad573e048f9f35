# Each way that a user's build gets tenlay, from outside the checkout. Sourced by check.sh, which sets the variables.
# shellcheck shell=bash disable=SC2154

# Unpacks the CPack archive into ./installed, which is not where it was configured to go.
install_from_archive() {
  cmake -S "$SOURCE" -B library -DTENLAY_DEVELOP=OFF
  (cd library && cpack)
  mkdir installed
  tar -xf library/tenlay-*.tar.gz -C installed --strip-components=1
  diff -r "$SOURCE/include" installed/include
}

# Takes the route, and the folder of xsimd's package if it may be found.
by_cmake() {
  local from=$SOURCE
  case $1 in
    find_package) install_from_archive ;;
    FetchContent)
      git init --quiet --bare --initial-branch=main tenlay.git
      local git=(git --git-dir="$work/tenlay.git" -C "$SOURCE" --work-tree=. -c user.name=test -c user.email=test@localhost)
      "${git[@]}" add --all
      "${git[@]}" commit --quiet --message 'The working tree'
      from=file://$work/tenlay.git
      ;;
  esac
  cp -r "$here/consumer" project
  cmake -S project -B user -DROUTE="$1" -DTENLAY_SOURCE="$from" -DCMAKE_PREFIX_PATH="$work/installed;${2:-}"
  cmake --build user
  user/consumer
  [[ -z $(find user -name 'libtenlay*') ]]
  if [[ $1 == find_package ]]; then
    cmake --build user --target separate_consumer
    user/separate_consumer
    nm -uC "$(find user -path '*separate_consumer*' -name '*.o')" | grep 'tenlay::detail::run_copy'
  fi
  # The portable tier is there exactly when xsimd could be found.
  if [[ -n ${2:-} ]]; then grep -q transpose_x32_portable user/consumer; fi
}

by_pkg_config() {
  install_from_archive
  read -ra found < <(PKG_CONFIG_PATH=installed/share/pkgconfig pkg-config --cflags --libs 'tenlay >= 0.1')
  "$CXX" -std=c++17 "${found[@]}" "$here/consumer/consumer.cpp" -o consumer
  ./consumer
}

by_include_path() {
  cp -r "$SOURCE/include" "$here/consumer/consumer.cpp" .
  "$CXX" -std=c++17 -Iinclude consumer.cpp -o consumer
  ./consumer
}
