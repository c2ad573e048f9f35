// Plans the layouts and the memory of a described network. Includes no SIMD header.
#pragma once

// g++ holds a template's parameter names against globals that the user declares later, such as a graph named `nodes`.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wshadow"
#endif
#include "tenlay/plan/arena.hpp"
#include "tenlay/plan/boundary.hpp"
#include "tenlay/plan/network_plan.hpp"
#include "tenlay/plan/node.hpp"
#include "tenlay/plan/options.hpp"
#pragma GCC diagnostic pop
