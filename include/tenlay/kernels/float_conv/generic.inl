// Float convolution, in every tier's float lanes.

#include "tenlay/kernels/float_conv/writer.inl"
// These need the writer.
#include "tenlay/kernels/float_conv/dense.inl"
#include "tenlay/kernels/float_conv/depthwise.inl"
#include "tenlay/kernels/float_conv/planar.inl"
#include "tenlay/kernels/float_conv/planar_depthwise.inl"
#include "tenlay/kernels/float_conv/winograd.inl"

template <class Weight>
constexpr float_conv_kernel dense_float_kernel(std::string_view name, isa needs) noexcept {
  return {name, needs, dtype_of<Weight>, lane_count, float_panel, casts, multiply_windows<Weight>};
}

/// A template, so that what a tier lacks is never compiled.
template <int Lanes = lane_count>
constexpr float_conv_kernel with_every_method(float_conv_kernel kernel) noexcept {
  kernel.depthwise_name = "depthwise_f32_" TENLAY_TEXT(TENLAY_TIER);
  kernel.slide = slide_floats;
  if constexpr (!small_core) {
    kernel.winograd_name = "winograd_f32_" TENLAY_TEXT(TENLAY_TIER);
    kernel.winograd[0] = {transform_float_patches<2>, multiply_float_patches<2>};
    kernel.winograd[1] = {transform_float_patches<4>, multiply_float_patches<4>};
  }
  if constexpr (!small_core && Lanes > 1) {
    kernel.multiply_planes = multiply_float_planes<Lanes>;
    kernel.slide_planes = slide_float_planes<Lanes>;
  }
  return kernel;
}

inline constexpr float_conv_kernel conv_f32 =
    with_every_method(dense_float_kernel<float>(TENLAY_ROW_NAMED("conv_f32")));
inline constexpr float_conv_kernel conv_f32_by_bf16 = dense_float_kernel<bf16>(TENLAY_ROW_NAMED("conv_f32_by_bf16"));
inline constexpr float_conv_kernel conv_f32_by_f16 = dense_float_kernel<f16>(TENLAY_ROW_NAMED("conv_f32_by_f16"));
