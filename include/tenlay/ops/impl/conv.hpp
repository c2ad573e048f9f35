// The definitions of a convolution's entries.
#pragma once

#include "tenlay/ops/impl/conv_check.hpp"

#if TENLAY_SMALL_CORE
#include "tenlay/ops/impl/small_conv.hpp"
#else
#include "tenlay/ops/impl/conv_run.hpp"
#endif
