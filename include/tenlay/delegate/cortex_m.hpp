// What ExecuTorch's Cortex-M backend runs on CMSIS-NN kernels. Not checked on a board.
#pragma once

#include "tenlay/delegate/cortex_m/operators.hpp"
#include "tenlay/delegate/cortex_m/products.hpp"
#include "tenlay/delegate/cortex_m/rules.hpp"
