// The definitions of every entry but the kernel lists.
#pragma once

#include "tenlay/ops/impl/add.hpp"
#include "tenlay/ops/impl/conv.hpp"
#include "tenlay/ops/impl/convert.hpp"
#include "tenlay/ops/impl/copy_plan.hpp"
#include "tenlay/ops/impl/copy_run.hpp"
#include "tenlay/ops/impl/dynamic_linear.hpp"
#include "tenlay/ops/impl/gemm.hpp"
#include "tenlay/ops/impl/pool.hpp"
#include "tenlay/ops/impl/softmax.hpp"
