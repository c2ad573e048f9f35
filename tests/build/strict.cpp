// An embedded project's surroundings: these macros are defined after the standard headers and before tenlay's.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <functional>
#include <limits>
#include <memory>
#include <string_view>
#include <tuple>
#include <vector>

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) min(a, b)
#define MAX(a, b) max(a, b)
#define CLAMP(x, low, high) min(max(x, low), high)

#include "tests/build/every_operator.hpp"

int main() { return every_operator_works() ? 0 : 1; }
