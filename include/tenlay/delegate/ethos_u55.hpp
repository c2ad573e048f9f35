// What ExecuTorch gives to an Ethos-U55 or U65, and what Arm's compiler places there. Not checked on an NPU.
#pragma once

#include "tenlay/delegate/ethos_u55/movement.hpp"
#include "tenlay/delegate/ethos_u55/operators.hpp"
#include "tenlay/delegate/ethos_u55/plans.hpp"
#include "tenlay/delegate/ethos_u55/reductions.hpp"
#include "tenlay/delegate/ethos_u55/rules.hpp"
#include "tenlay/delegate/ethos_u55/windows.hpp"
