// Under qemu-arm, a Cortex-M program can make Linux's system calls. These give the tests their unmapped pages.
#pragma once

#include <cstddef>

#define PROT_NONE 0
#define PROT_READ 1
#define PROT_WRITE 2
#define MAP_PRIVATE 2
#define MAP_ANONYMOUS 32
#define MAP_FAILED nullptr

extern "C" {
void* mmap(void* address, std::size_t length, int protection, int flags, int file, long offset);
int mprotect(void* address, std::size_t length, int protection);
int munmap(void* address, std::size_t length);
}
