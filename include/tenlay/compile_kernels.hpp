// Define TENLAY_SEPARATE_KERNELS for a whole project, and include this header in exactly one of its source files.
// That file then holds the kernels, and no other sees a SIMD header.
#pragma once

#include "tenlay/kernels/add_s8_table.hpp"
#include "tenlay/kernels/convert_table.hpp"
#include "tenlay/kernels/dynamic_linear_table.hpp"
#include "tenlay/kernels/gemm_bf16_table.hpp"
#include "tenlay/kernels/pool_s8_table.hpp"
#include "tenlay/kernels/transpose_table.hpp"
#include "tenlay/ops/impl/all.hpp"

#if TENLAY_SMALL_CORE
#include "tenlay/kernels/small_conv_table.hpp"
#else
#include "tenlay/kernels/conv_s8_table.hpp"
#endif
