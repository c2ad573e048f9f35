// Instruction sets and threads.
#pragma once

#include "tenlay/cpu/executor.hpp"
#include "tenlay/cpu/isa.hpp"
