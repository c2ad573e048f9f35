// Runs each operator once, in static memory, and checks an answer from each. It needs no test framework, and has
// internal linkage, so that each file that includes it gets a copy built with that file's flags.
#pragma once

#include <tenlay/delegate.hpp>
#include <tenlay/ops.hpp>
#include <tenlay/tensor.hpp>

#include <cstdint>

namespace {

using tenlay::extents;
using tenlay::view;

unsigned char packed[1 << 16];
unsigned char working[1 << 17];
constexpr tenlay::storage storage{packed, sizeof(packed)};
constexpr tenlay::scratch scratch{working, sizeof(working)};

template <class View, class T>
View filled(T* data, T value) {
  for (tenlay::index_t i = 0; i < View().element_count(); ++i) data[i] = value;
  return View(data);
}

bool copies() {
  static float planar[32 * 32];
  static float interleaved[32 * 32];
  planar[1] = 3;
  const auto destination = tenlay::from_physical<tenlay::nhwc>(interleaved, 1, 4, 8, 32);
  const auto erased = tenlay::any_const_view::from_dim_order(planar, tenlay::dtype::f32, {1, 32, 4, 8}, {0, 1, 2, 3});
  const auto typed = erased->as<view<const float, tenlay::dextents<4>>>();
  return tenlay::copy(*typed, destination).ok() && interleaved[32] == 3 &&
         tenlay::copy_plan::create(*typed, destination)->run(planar, interleaved).ok() &&
         tenlay::permute<0, 2, 3, 1>(destination)(0, 0, 1, 0) == 3;
}

bool converts() {
  tenlay::fixed_tensor<float, extents<5, 20>> reals;
  tenlay::fixed_tensor<tenlay::f16, extents<5, 20>, tenlay::order<1, 0>> halves;
  tenlay::fixed_tensor<std::int32_t, extents<5, 20>> whole;
  const bool set = tenlay::for_each([](float& value) { value = 2.5F; }, tenlay::flip<1>(reals.view())).ok();
  const auto flipped = tenlay::flip(tenlay::any_view(halves), 0);
  return set && tenlay::to_dim_order_copy(reals, {1, 0}, halves).ok() && tenlay::convert(*flipped, whole).ok() &&
         whole(4, 19) == 2;
}

bool prepares_a_frame() {
  static std::uint8_t pixels[2 * 40 * 3] = {1, 2, 3};
  tenlay::fixed_tensor<float, extents<1, 3, 2, 40>> reals;
  tenlay::fixed_tensor<std::int8_t, extents<1, 3, 2, 40>, tenlay::nhwc> quantized;
  tenlay::fixed_tensor<std::int8_t, extents<1, 3, 2, 40>> planar;
  tenlay::normalization how;
  how.swap_red_blue = true;
  if (!tenlay::normalize({pixels, 2, 40, 3, 120}, how, reals).ok() ||
      !tenlay::quantize(reals, tenlay::quantization::per_tensor(0.5F), quantized).ok())
    return false;
#if TENLAY_MAX_RANK > 4
  tenlay::fixed_tensor<std::int8_t, extents<1, 1, 2, 40, 4>, tenlay::nhcwb> blocked;
  return tenlay::to_blocked(quantized, blocked).ok() && tenlay::from_blocked(blocked, planar).ok() &&
         planar(0, 0, 0, 0) == 6;
#else
  return tenlay::copy(quantized, planar).ok() && planar(0, 0, 0, 0) == 6;
#endif
}

bool convolves() {
  static std::int8_t weights[32 * 32];
  static std::int8_t input[32 * 9];
  static std::int8_t output[32];
  const std::int8_t two = 2;
  const float scale = 0.5F;
  const auto halve = tenlay::requantization::fp32(view<const float, extents<1>>(&scale));
  const auto x = filled<view<std::int8_t, extents<1, 32, 3, 3>>>(input, two);
  const view<std::int8_t, extents<1, 32, 1, 1>> y(output);

  tenlay::conv2d_params depthwise;
  depthwise.groups = 32;
  const auto filters = filled<view<std::int8_t, extents<32, 1, 3, 3>>>(weights, two);
  if (!tenlay::conv2d_s8::create(filters, tenlay::no_bias, halve, depthwise, storage)->run(x, y, scratch).ok() ||
      output[31] != 18)
    return false;

  tenlay::pool2d_params whole;
  whole.kernel = {3, 3};
  if (!tenlay::avg_pool2d_s8::create(whole)->run(x, y).ok() || output[31] != 2) return false;

  const auto matrix = filled<view<std::int8_t, extents<32, 32>>>(weights, two);
  using row = view<std::int8_t, extents<1, 32>>;
  return tenlay::linear_s8::create(matrix, tenlay::no_bias, halve, {}, storage)
             ->run(row(input), row(output), scratch)
             .ok() &&
         output[31] == 64;
}

bool runs_other_layers() {
  static std::int8_t values[32 * 2];
  static std::int8_t results[32 * 4];
  using pairs = view<std::int8_t, extents<1, 32, 2>>;
  const auto x = filled<pairs>(values, std::int8_t{3});
  const view<std::int8_t, extents<1, 32, 4>> wide(results);
  if (!tenlay::concatenate({x, x}, -1, wide).ok() || results[127] != 3 ||
      !tenlay::pad(x, {0, 0, 1}, {0, 0, 1}, wide).ok() || results[127] != 0)
    return false;
  if (!tenlay::add_s8::create({})->run(x, x, x).ok() || values[63] != 6) return false;

  const view<std::int8_t, extents<1, 32, 2, 2>> image(results);
  const view<std::int8_t, extents<1, 32, 1, 1>> pixel(values);
  if (!tenlay::max_pool2d_s8::create({{2, 2}})->run(image, pixel).ok() || values[31] != 3 ||
      !tenlay::global_avg_pool2d_s8(image, pixel).ok() || values[31] != 2)
    return false;
  if (!tenlay::softmax_s8::create({1, 1})->run(pixel, pixel).ok() || values[31] != -120) return false;

  const float weight_scale = 0.25F;
  std::int32_t multiplier = 0;
  std::int32_t shift = 0;
  using one = view<std::int32_t, extents<1>>;
  if (!tenlay::derive_fixed_point(1, view<const float, extents<1>>(&weight_scale), 1, one(&multiplier), one(&shift))
           .ok())
    return false;
  const auto quarter = tenlay::requantization::double_rounding(one(&multiplier), one(&shift));
  const auto ones = filled<pairs>(values, std::int8_t{1});
  const view<std::int8_t, extents<1, 1, 1>> sum(results);
  return tenlay::conv1d_s8::create_in_place(ones, tenlay::no_bias, quarter, {})->run(ones, sum, scratch).ok() &&
         results[0] == 16;
}

bool runs_converted_layers() {
  static std::int8_t values[32 * 2];
  static std::int8_t results[32 * 4];
  const auto x = filled<view<std::int8_t, extents<1, 32, 1, 2>, tenlay::nhwc>>(values, std::int8_t{-3});
  const view<std::int8_t, extents<1, 32, 1, 4>, tenlay::nhwc> wide(results);
  if (!tenlay::activation_s8::create({tenlay::activation::square})->run(x, x).ok() || values[63] != 9 ||
      !tenlay::resize_s8::create({{1, 4}, tenlay::interpolation::bilinear})->run(x, wide).ok() || results[127] != 9)
    return false;

  const view<std::int8_t, extents<1, 64>> row(values);
  const view<std::int8_t, extents<1, 1>> one(results);
  if (!tenlay::reduce_s8::create({tenlay::reduction::sum, {1}, true, 0.125})->run(row, one).ok() || results[0] != 72 ||
      !tenlay::matmul_s8::create({1, 8, 1, 8})->run(row, tenlay::permute<1, 0>(row), one, scratch).ok() ||
      results[0] != 64)
    return false;
  return tenlay::layer_norm_s8::create({1, 1, 5})->run(row, row).ok() && values[63] == 5;
}

bool multiplies() {
  static tenlay::bf16 values[20 * 20];
  static tenlay::bf16 narrow[20 * 20];
  static float wide[20 * 20];
  const auto a = filled<view<tenlay::bf16, extents<20, 20>>>(values, tenlay::bf16(2.0F));
  return tenlay::gemm(a, a, view<float, extents<20, 20>>(wide), scratch).ok() && wide[399] == 80 &&
         tenlay::linear_bf16::create(a, tenlay::no_bias, tenlay::no_clamp, storage)
             ->run(a, decltype(a)(narrow), scratch)
             .ok() &&
         static_cast<float>(narrow[399]) == 80 &&
         tenlay::linear_bf16::create_in_place(a)
             ->run(view<tenlay::bf16, extents<20>>(narrow), view<float, extents<20>>(wide), scratch)
             .ok() &&
         wide[19] == 3200;
}

bool multiplies_quantized() {
  static float reals[2 * 32];
  static std::uint8_t nibbles[2 * 16];
  static std::int8_t bytes[2 * 32];
  tenlay::bf16 group_scales[2];
  float row_scales[2];
  float sums[4] = {};
  const auto x = filled<view<float, extents<2, 32>>>(reals, 15.0F);
  const view<float, extents<2, 2>> y(sums);
  const view<std::uint8_t, extents<2, 16>> four(nibbles);
  const view<tenlay::bf16, extents<2, 1>> four_scales(group_scales);
  if (!tenlay::quantize_weights_int4(x, four, four_scales).ok()) return false;
  const auto packer = tenlay::linear_8da4w::create(four, four_scales, tenlay::no_bias, tenlay::no_clamp, storage);
  if (!tenlay::linear_8da4w::from_packed(packer->packed())->run(x, y, scratch).ok() || sums[3] < 6719 || sums[3] > 6721)
    return false;
  const view<std::int8_t, extents<2, 32>> eight(bytes);
  const view<float, extents<2>> eight_scales(row_scales);
  return tenlay::quantize_weights_int8(x, eight, eight_scales).ok() &&
         tenlay::linear_8da8w::create(eight, eight_scales, tenlay::no_bias, tenlay::no_clamp, storage)
             ->run(x, y, scratch)
             .ok() &&
         sums[3] > 7199 && sums[3] < 7201;
}

bool runs_float_layers() {
  static float weights[8 * 8 * 9];
  static float pixels[8 * 9];
  static float sums[8];
  const auto filters = filled<view<float, extents<8, 8, 3, 3>>>(weights, 0.5F);
  const view<float, extents<1, 8, 1, 1>> y(sums);
  const auto conv = tenlay::conv2d_f32::create(filters, tenlay::no_bias, {}, storage);
  if (!conv->run(filled<view<float, extents<1, 8, 3, 3>>>(pixels, 2.0F), y, scratch).ok() || sums[7] < 71.99F ||
      sums[7] > 72.01F)
    return false;
  return tenlay::softmax_f32::create({1})->run(y, y).ok() && tenlay::add_f32::create()->run(y, y, y).ok() &&
         sums[7] > 0.249F && sums[7] < 0.251F;
}

bool attends() {
  static float rows[2 * 8];
  static float mixed[2 * 8];
  float cosines[2 * 4];
  float sines[2 * 4];
  const std::int32_t ids[2] = {1, 0};
  using heads = view<float, extents<1, 1, 2, 8>>;
  using angles = view<float, extents<2, 4>>;
  const heads x(rows);
  const auto table = filled<view<float, extents<2, 8>>>(mixed, 3.0F);
  if (!tenlay::embed(table, view<const std::int32_t, extents<1, 1, 2>>(ids), x).ok() ||
      !tenlay::rms_norm_f32::create()->run(x, x).ok() ||
      !tenlay::fill_rotary_tables(1e4, 0, angles(cosines), angles(sines)).ok() ||
      !tenlay::rotary_f32::create()->run(x, angles(cosines), angles(sines), x).ok())
    return false;
  return tenlay::attention_f32::create()->run(x, x, x, heads(mixed), scratch).ok() &&
         tenlay::gated_f32::create()->run(x, heads(mixed), x).ok() && rows[7] > 0.73F && rows[7] < 0.732F;
}

bool refuses() {
  // With a 32-bit size_t, these sizes multiply to a believable 65536.
  if constexpr (sizeof(std::size_t) == 4) {
    const auto wrapped = tenlay::any_view::from_dim_order(working, tenlay::dtype::u8, {65536, 65537}, {0, 1});
    const auto typed = tenlay::make_view<tenlay::contiguous<2>>(working, 65536, 65537);
    if (wrapped.status().code() != tenlay::errc::overflow ||
        tenlay::copy(typed, typed).code() != tenlay::errc::overflow)
      return false;
  }
  char line[200];
  const auto verdict =
      tenlay::ethos_u55::check_permute({65537, 2}, {1, 0}, tenlay::dtype::i8, tenlay::ethos_u55::rules::element_count);
  return verdict.rejected() && verdict.format(line, sizeof(line)) > 0 &&
         tenlay::copy({}, {}).format(line, sizeof(line)) > 0;
}

[[maybe_unused]] bool every_operator_works() {
  return copies() && converts() && prepares_a_frame() && convolves() && runs_other_layers() &&
         runs_converted_layers() && multiplies() && multiplies_quantized() && runs_float_layers() && attends() &&
         refuses();
}

}  // namespace
