#include <unistd.h>

#include <cstdio>

#include "bench/counts/counter.hpp"

void bench::print_instructions(const std::function<void()>& body, long work) {
  std::fflush(stdout);
  syscall(marker_call, 0L);
  body();
  syscall(marker_call, work);
}
