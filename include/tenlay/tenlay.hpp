// Everything that a hosted program is likely to want.
#pragma once

#include "tenlay/core.hpp"
#include "tenlay/cpu.hpp"
#include "tenlay/delegate.hpp"
#include "tenlay/io.hpp"
#include "tenlay/layout.hpp"
#include "tenlay/ops.hpp"
#include "tenlay/plan.hpp"
#include "tenlay/tensor.hpp"
