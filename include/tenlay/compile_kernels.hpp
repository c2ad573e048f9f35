// Define TENLAY_SEPARATE_KERNELS for a whole project, and include this header in exactly one of its source files.
// That file then holds the kernels, and no other sees a SIMD header.
#pragma once

#include "tenlay/engine/all.hpp"
#include "tenlay/kernels/attention/table.hpp"
#include "tenlay/kernels/convert/table.hpp"
#include "tenlay/kernels/copy/table.hpp"
#include "tenlay/kernels/dynamic_linear/table.hpp"
#include "tenlay/kernels/elementwise/table.hpp"
#include "tenlay/kernels/float_conv/table.hpp"
#include "tenlay/kernels/float_fold/table.hpp"
#include "tenlay/kernels/float_map/table.hpp"
#include "tenlay/kernels/gemm/table.hpp"
#include "tenlay/kernels/layer_norm/table.hpp"
#include "tenlay/kernels/pool/table.hpp"
#include "tenlay/kernels/reduce/table.hpp"
#include "tenlay/kernels/resize/table.hpp"
#include "tenlay/kernels/softmax/table.hpp"

#if TENLAY_SMALL_CORE
#include "tenlay/kernels/small_conv/table.hpp"
#else
#include "tenlay/kernels/conv/table.hpp"
#endif
