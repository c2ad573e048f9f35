// Views, dim orders and their algebra. Includes no SIMD header.
#pragma once

#include "tenlay/layout/algebra.hpp"
#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/layout/any_view.hpp"
#include "tenlay/layout/conventions.hpp"
#include "tenlay/layout/describe.hpp"
#include "tenlay/layout/dim_order.hpp"
#include "tenlay/layout/extents.hpp"
#include "tenlay/layout/for_each.hpp"
#include "tenlay/layout/order.hpp"
#include "tenlay/layout/quantized_matrix.hpp"
#include "tenlay/layout/strides.hpp"
#include "tenlay/layout/traits.hpp"
#include "tenlay/layout/view.hpp"
