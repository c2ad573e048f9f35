// The definitions of a convolution's entries.
#pragma once

#include "tenlay/engine/conv/check.hpp"

#if TENLAY_SMALL_CORE
#include "tenlay/engine/small_conv/run.hpp"
#else
#include "tenlay/engine/conv/run.hpp"
#endif
