// What ExecuTorch's XNNPACK backend partitions, and XNNPACK then runs.
#pragma once

#include "tenlay/delegate/xnnpack/operators.hpp"
#include "tenlay/delegate/xnnpack/products.hpp"
#include "tenlay/delegate/xnnpack/rules.hpp"
