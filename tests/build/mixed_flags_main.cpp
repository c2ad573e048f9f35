#include "tests/build/every_operator.hpp"

bool runs_with_avx2(const tenlay::any_view& given);

int main() {
  const bool other_works =
      !tenlay::cpu_has(tenlay::isa::avx2) || runs_with_avx2(view<unsigned char, extents<1>>(working));
  return other_works && every_operator_works() ? 0 : 1;
}
