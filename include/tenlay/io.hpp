// Tensors in files.
#pragma once

#include "tenlay/io/npy_read.hpp"
#include "tenlay/io/npy_write.hpp"
