// Built with -mavx2, to give the linker a dangerous copy of every inline function. Only a view crosses over from here.
#include "tests/build/every_operator.hpp"

bool runs_with_avx2(const tenlay::any_view& given) { return given.rank() == 1 && every_operator_works(); }
