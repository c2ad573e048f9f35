// Tensors in files, and ExecuTorch's programs and test bundles.
#pragma once

#include "tenlay/io/bind.hpp"
#include "tenlay/io/bundle_read.hpp"
#include "tenlay/io/bundle_write.hpp"
#include "tenlay/io/gguf.hpp"
#include "tenlay/io/npy_read.hpp"
#include "tenlay/io/npy_write.hpp"
#include "tenlay/io/program_read.hpp"
#include "tenlay/io/verify.hpp"
