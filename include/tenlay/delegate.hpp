// What delegates accept, as constexpr predicates. Includes no SIMD header.
#pragma once

#include "tenlay/delegate/catalog.hpp"
#include "tenlay/delegate/cortex_m.hpp"
#include "tenlay/delegate/cortex_m_scratch.hpp"
#include "tenlay/delegate/ethos_u55.hpp"
#include "tenlay/delegate/ethos_u85.hpp"
#include "tenlay/delegate/limits.hpp"
#include "tenlay/delegate/permute_plans.hpp"
#include "tenlay/delegate/require.hpp"
#include "tenlay/delegate/tosa.hpp"
#include "tenlay/delegate/vela_tflite.hpp"
#include "tenlay/delegate/verdict.hpp"
#include "tenlay/delegate/well_formed.hpp"
#include "tenlay/delegate/xnnpack.hpp"
