// Compiles TENLAY_LANE_KERNELS in the namespace and target region of each tier. The others call the scalar one.

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {

#define TENLAY_TIER scalar
#include TENLAY_LANE_KERNELS
#undef TENLAY_TIER

}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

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

#if TENLAY_WITH_AVX512

TENLAY_TARGET_BEGIN(TENLAY_AVX512)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx512 {

#define TENLAY_TIER avx512
#include TENLAY_LANE_KERNELS
#undef TENLAY_TIER

}  // namespace avx512
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace avx2 {

#define TENLAY_TIER avx2
#include TENLAY_LANE_KERNELS
#undef TENLAY_TIER

}  // namespace avx2
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
TENLAY_TARGET_END

#endif

#if TENLAY_WITH_NEON

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace neon {

#define TENLAY_TIER neon
#include TENLAY_LANE_KERNELS
#undef TENLAY_TIER

}  // namespace neon
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

#if TENLAY_WITH_MVE_FLOATS || (TENLAY_WITH_MVE && !defined(TENLAY_LANES_NEED_FLOATS))

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace mve {

#define TENLAY_TIER mve
#include TENLAY_LANE_KERNELS
#undef TENLAY_TIER

}  // namespace mve
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#endif

#undef TENLAY_LANE_KERNELS
