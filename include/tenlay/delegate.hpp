// What delegates accept, as constexpr predicates. Includes no SIMD header.
#pragma once

#include "tenlay/delegate/ethos_u55.hpp"
#include "tenlay/delegate/limits.hpp"
#include "tenlay/delegate/require.hpp"
#include "tenlay/delegate/verdict.hpp"
