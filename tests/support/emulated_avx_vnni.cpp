// The library's own AVX-VNNI source, with its new instruction done in AVX2.
#include <tenlay/kernels/conv/avx2.hpp>
#include <tenlay/kernels/dynamic_linear/avx2.hpp>

#include "tests/support/tiers.hpp"

#if TENLAY_WITH_AVX2

TENLAY_TARGET_BEGIN(TENLAY_AVX2)
namespace tenlay::detail::emulated::avx_vnni {
namespace {

__m256i dot_words(__m256i sums, __m256i a, __m256i b) { return _mm256_add_epi32(sums, _mm256_madd_epi16(a, b)); }

__m256i dot_bytes(__m256i sums, __m256i unsigned_bytes, __m256i signed_bytes) {
  sums = dot_words(sums, _mm256_srli_epi16(unsigned_bytes, 8), _mm256_srai_epi16(signed_bytes, 8));
  return dot_words(sums, _mm256_and_si256(unsigned_bytes, _mm256_set1_epi16(0xFF)),
                   _mm256_srai_epi16(_mm256_slli_epi16(signed_bytes, 8), 8));
}

}  // namespace

#undef _mm256_dpbusd_avx_epi32
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the intrinsic's own name.
#define _mm256_dpbusd_avx_epi32 dot_bytes
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
#include <tenlay/kernels/conv/avx2_vnni.inl>
#include <tenlay/kernels/dynamic_linear/avx2_vnni.inl>

}  // namespace tenlay::detail::emulated::avx_vnni
TENLAY_TARGET_END

#endif

testing::kernel_rows testing::emulated_avx_vnni_rows() {
#if TENLAY_WITH_AVX2
  using namespace tenlay::detail::emulated::avx_vnni;
  if (tenlay::cpu_has(tenlay::isa::avx2))
    return {{}, {conv_dense, conv_depthwise}, {}, {}, {}, {}, {linear_8da4w, linear_8da4w_short, linear_8da8w}};
#endif
  return {};
}
