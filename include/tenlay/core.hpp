// Values that the whole library shares: errors, dtypes, lists of sizes and operator descriptions.
#pragma once

#include "tenlay/core/bf16.hpp"
#include "tenlay/core/config.hpp"
#include "tenlay/core/dims.hpp"
#include "tenlay/core/dtype.hpp"
#include "tenlay/core/f16.hpp"
#include "tenlay/core/float_params.hpp"
#include "tenlay/core/memory.hpp"
#include "tenlay/core/operator_spec.hpp"
#include "tenlay/core/params.hpp"
#include "tenlay/core/result.hpp"
#include "tenlay/core/rounding.hpp"
#include "tenlay/core/status.hpp"
#include "tenlay/core/tensor_spec.hpp"
