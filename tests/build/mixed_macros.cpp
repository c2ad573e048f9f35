// Compiled twice, as `plain` and as `other`, under different macros.
#include <tenlay/ops/conv2d_s8.hpp>
#include <tenlay/ops/copy.hpp>

#ifdef OTHER
#define NAME other
#else
#define NAME plain
#endif

bool plain();
bool other();
int rank_of(const tenlay::any_view& given);

bool NAME() {
  using namespace tenlay;
  const std::int8_t pixels[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const float scale = 1;
  std::int8_t planes[12] = {};
  std::int8_t sums[4] = {};
  const auto planar = make_view<nchw>(planes, 1, 3, 2, 2);
  const auto conv = conv2d_s8::create(make_view<ohwi>(pixels, 1, 3, 1, 1), no_bias,
                                      requantization::fp32(view<const float, extents<1>>(&scale)), {});
  return copy(make_view<nhwc>(pixels, 1, 3, 2, 2), planar).ok() && planes[1] == 3 &&
         conv->run(planar, make_view<nchw>(sums, 1, 1, 2, 2)).ok() && sums[3] == 32 &&
         conv->run(planar, planar).code() == errc::shape_mismatch;
}

#ifdef OTHER
/// Nothing calls this, so it is dropped unless the linker is told to keep everything.
int passes_a_view() { return rank_of({}); }
#else
int rank_of(const tenlay::any_view& given) { return given.rank(); }

int main() { return plain() && other() ? 0 : 1; }
#endif
