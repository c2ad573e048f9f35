// Reads column argc of a 2x3 matrix, with bounds checks on.
#define TENLAY_CHECK_BOUNDS
#include <tenlay/layout.hpp>

constexpr int data[6] = {};
constexpr tenlay::view<const int, tenlay::extents<2, 3>> matrix(data);
static_assert(matrix(1, 2) == 0);

int main(int argc, char** /*argv*/) { return matrix(0, argc); }
