#include <tenlay/ops/copy.hpp>

int main() {
  const int rows[6] = {0, 1, 2, 3, 4, 5};
  int columns[6] = {};
  const tenlay::status copied = tenlay::copy(tenlay::make_view<tenlay::order<0, 1>>(rows, 2, 3),
                                             tenlay::make_view<tenlay::order<1, 0>>(columns, 2, 3));
  return copied.ok() && columns[1] == 3 ? 0 : 1;
}
