// Tensors that own their elements. They are apart from layout.hpp to keep that quick to compile.
#pragma once

#include "tenlay/layout.hpp"
#include "tenlay/layout/any_tensor.hpp"
#include "tenlay/layout/tensor.hpp"
