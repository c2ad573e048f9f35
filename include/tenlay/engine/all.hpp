// The definitions of every entry but the kernel lists.
#pragma once

#include "tenlay/engine/conv/all.hpp"
#include "tenlay/engine/convert/run.hpp"
#include "tenlay/engine/copy/plan.hpp"
#include "tenlay/engine/copy/run.hpp"
#include "tenlay/engine/dynamic_linear/run.hpp"
#include "tenlay/engine/elementwise/run.hpp"
#include "tenlay/engine/float_conv/run.hpp"
#include "tenlay/engine/float_fold/images.hpp"
#include "tenlay/engine/float_fold/lines.hpp"
#include "tenlay/engine/float_map/run.hpp"
#include "tenlay/engine/gemm/run.hpp"
#include "tenlay/engine/layer_norm/run.hpp"
#include "tenlay/engine/pool/run.hpp"
#include "tenlay/engine/reduce/run.hpp"
#include "tenlay/engine/resize/run.hpp"
#include "tenlay/engine/softmax/run.hpp"
