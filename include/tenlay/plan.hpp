// Plans the layouts and the memory of a described network. Includes no SIMD header.
#pragma once

#include "tenlay/plan/arena.hpp"
#include "tenlay/plan/boundary.hpp"
#include "tenlay/plan/network_plan.hpp"
#include "tenlay/plan/node.hpp"
#include "tenlay/plan/options.hpp"
