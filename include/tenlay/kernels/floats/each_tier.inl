// Compiles TENLAY_LANE_KERNELS for each tier that has float lanes.

#define TENLAY_LANES_NEED_FLOATS
#include "tenlay/kernels/lanes/each_tier.inl"
#undef TENLAY_LANES_NEED_FLOATS
