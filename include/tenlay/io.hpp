// Reading tensors from files.
#pragma once

#include "tenlay/io/npy.hpp"
