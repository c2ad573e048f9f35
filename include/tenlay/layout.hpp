// Views, dim orders and their algebra. Includes no SIMD header.
#pragma once

#include "tenlay/layout/any_view.hpp"
#include "tenlay/layout/dim_order.hpp"
#include "tenlay/layout/extents.hpp"
#include "tenlay/layout/order.hpp"
#include "tenlay/layout/permute.hpp"
#include "tenlay/layout/view.hpp"
