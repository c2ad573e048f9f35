// Whole networks: their layers, and the runner. It is apart from tenlay.hpp, since the rest stands without it.
#pragma once

// As in plan.hpp.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wshadow"
#endif
#include "tenlay/net/concatenated.hpp"
#include "tenlay/net/direct_plans.hpp"
#include "tenlay/net/layers.hpp"
#include "tenlay/net/network.hpp"
#include "tenlay/net/passes.hpp"
#include "tenlay/net/plan_network.hpp"
#include "tenlay/net/runner.hpp"
#pragma GCC diagnostic pop
