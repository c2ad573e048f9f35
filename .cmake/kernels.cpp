// The examples and benchmarks define TENLAY_SEPARATE_KERNELS, and compile the kernels once, here.
#include <tenlay/compile_kernels.hpp>
