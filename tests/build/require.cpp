// check.sh compiles this with a HEIGHT on each side of the limit.
#include <tenlay/delegate.hpp>

#ifndef HEIGHT
#define HEIGHT 256
#endif

namespace u55 = tenlay::ethos_u55;

TENLAY_REQUIRE(u55::check_view({1, 3, HEIGHT, 256}, {3, HEIGHT, 256}, tenlay::dtype::i8, u55::rules::axis_product));
