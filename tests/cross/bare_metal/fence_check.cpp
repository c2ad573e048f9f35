// Reads one byte past a fenced buffer, which must fault.
#include <cstdio>

#include "tests/support/fenced.hpp"

int main() {
  const testing::fenced_bytes buffer(7);
  const volatile unsigned char* const bytes = buffer.data();
  std::printf("last byte %d\n", bytes[6]);
  std::fflush(stdout);
  return bytes[7];
}
