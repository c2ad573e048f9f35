// The library's own AVX-512 source, compiled for any CPU.
#include <tenlay/kernels/attention/contract.hpp>
#include <tenlay/kernels/conv/scalar.hpp>
#include <tenlay/kernels/convert/scalar.hpp>
#include <tenlay/kernels/copy/scalar.hpp>
#include <tenlay/kernels/dynamic_linear/scalar.hpp>
#include <tenlay/kernels/elementwise/contract.hpp>
#include <tenlay/kernels/float_conv/contract.hpp>
#include <tenlay/kernels/float_fold/contract.hpp>
#include <tenlay/kernels/float_map/contract.hpp>
#include <tenlay/kernels/gemm/scalar.hpp>
#include <tenlay/kernels/lanes/scalar.hpp>
#include <tenlay/kernels/layer_norm/contract.hpp>
#include <tenlay/kernels/reduce/contract.hpp>
#include <tenlay/kernels/resize/contract.hpp>
#include <tenlay/kernels/softmax/contract.hpp>

#include "tests/support/emulated_intrinsics.hpp"
#include "tests/support/tiers.hpp"

// The emulated ones hand their tails to these.
namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {
namespace scalar {
#define TENLAY_TIER scalar
#include "tests/support/lane_kernels.inl"
}  // namespace scalar
}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

// Unrolling and forced inlining would only make this file slow to compile.
#undef TENLAY_UNROLL
#define TENLAY_UNROLL
#undef TENLAY_ALWAYS_INLINE
#define TENLAY_ALWAYS_INLINE inline
#undef TENLAY_LEAF
#define TENLAY_LEAF
#define TENLAY_SETTLE(vector)

namespace tenlay::detail::emulated {

namespace avx512 {
template <int Bytes>
constexpr transpose_fn* narrower = scalar::transpose<Bytes>;
using scalar::row_steps;

#include <tenlay/simd/avx512/vector.inl>
// This needs the vector.
#include <tenlay/kernels/requantize/avx512.inl>
// The rest need those.
#include <tenlay/kernels/conv/avx512.inl>
#include <tenlay/kernels/convert/avx512.inl>
#include <tenlay/kernels/copy/avx512.inl>
#include <tenlay/kernels/elementwise/avx512.inl>
#include <tenlay/kernels/gemm/avx512.inl>
// This needs the bf16 kernel.
#include <tenlay/kernels/dynamic_linear/avx512.inl>

#include <tenlay/kernels/lanes/avx512.inl>
// This needs the lanes.
#include <tenlay/kernels/floats/avx512.inl>
#define TENLAY_TIER avx512
#include <tenlay/kernels/attention/generic.inl>
#include <tenlay/kernels/float_conv/generic.inl>
#include <tenlay/kernels/float_fold/generic.inl>
#include <tenlay/kernels/float_map/generic.inl>
#include <tenlay/kernels/gemm/f32.inl>

#include "tests/support/lane_kernels.inl"
}  // namespace avx512

namespace avx512_vnni {
#include <tenlay/kernels/conv/avx512_vnni.inl>
#include <tenlay/kernels/dynamic_linear/avx512_vnni.inl>
}  // namespace avx512_vnni

namespace avx512_bf16 {
#include <tenlay/kernels/gemm/avx512_dot.inl>
}  // namespace avx512_bf16

}  // namespace tenlay::detail::emulated

testing::kernel_rows testing::emulated_rows() {
  using namespace tenlay::detail::emulated;
  return {{avx512::transpose_x8, avx512::transpose_x16, avx512::transpose_x32, avx512::transpose_x64},
          {avx512_vnni::conv_dense, avx512_vnni::conv_depthwise, avx512::conv_dense, avx512::conv_depthwise,
           for_nine_bits(avx512::conv_dense), for_nine_bits(avx512::conv_depthwise)},
          {avx512_bf16::gemm_bf16, avx512::gemm_bf16, avx512::gemm_f32},
          {avx512::convert_affine, avx512::convert_dividing},
          {},
          {std::begin(avx512::map_operators), std::end(avx512::map_operators)},
          {avx512_vnni::linear_8da4w, avx512_vnni::linear_8da4w_short, avx512_vnni::linear_8da8w, avx512::linear_8da4w,
           avx512::linear_8da4w_short, avx512::linear_8da8w},
          {avx512::reduce_sum, avx512::reduce_largest, avx512::reduce_position},
          {avx512::softmax_plain, avx512::softmax_logarithm},
          {avx512::layer_norm_standard},
          {avx512::resize_blend},
          {avx512::conv_f32, avx512::conv_f32_by_bf16, avx512::conv_f32_by_f16},
          {avx512::fold_f32},
          {avx512::map_f32},
          {avx512::attend_f32}};
}
