// An embedded project's surroundings.
#include "tests/build/foreign_macros.hpp"
// tenlay comes after those.
#include "tests/build/every_operator.hpp"

int main() { return every_operator_works() ? 0 : 1; }
