// All the operators. Each also has a header of its own, which compiles faster.
#pragma once

#include "tenlay/ops/avg_pool2d_s8.hpp"
#include "tenlay/ops/blocked.hpp"
#include "tenlay/ops/camera.hpp"
#include "tenlay/ops/conv2d_s8.hpp"
#include "tenlay/ops/convert.hpp"
#include "tenlay/ops/copy.hpp"
#include "tenlay/ops/dim_order_ops.hpp"
#include "tenlay/ops/gemm.hpp"
#include "tenlay/ops/linear_bf16.hpp"
#include "tenlay/ops/linear_s8.hpp"
#include "tenlay/ops/quantize.hpp"
#include "tenlay/ops/requantization.hpp"
