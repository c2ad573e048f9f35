// Compiles TENLAY_LANE_KERNELS for each tier that has float lanes.

#if TENLAY_WITH_PORTABLE
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace portable {
#define TENLAY_TIER portable
#include TENLAY_LANE_KERNELS
#undef TENLAY_TIER
}  // namespace portable
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
#endif

#define TENLAY_LANES_NEED_FLOATS
#include "tenlay/kernels/lanes/each_tier.inl"
#undef TENLAY_LANES_NEED_FLOATS
