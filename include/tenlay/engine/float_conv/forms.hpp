// The operators that are a float convolution in another form, and what lets their weights be saved.
#pragma once

#include "tenlay/core/spec/linear.hpp"
#include "tenlay/engine/conv_tiles/stored.hpp"
#include "tenlay/engine/float_conv/entry.hpp"

namespace tenlay::detail {

// Each has its parameters, the rank of its weights, and the parameters of the convolution that it is.

struct conv2d_form {
  using params_type = conv2d_f32_params;
  static constexpr int rank = 4;
  static constexpr bool is_transposed = false;
  TENLAY_KEYED static constexpr transposed_conv2d_f32_params as_conv(const params_type& params) noexcept {
    return {params};
  }
};

struct transposed_conv2d_form {
  using params_type = transposed_conv2d_f32_params;
  static constexpr int rank = 4;
  static constexpr bool is_transposed = true;
  TENLAY_KEYED static constexpr params_type as_conv(const params_type& params) noexcept { return params; }
};

struct conv1d_form {
  using params_type = conv1d_f32_params;
  static constexpr int rank = 3;
  static constexpr bool is_transposed = false;
  TENLAY_KEYED static constexpr transposed_conv2d_f32_params as_conv(const params_type& params) noexcept {
    return {{{1, params.stride},
             {1, params.dilation},
             {0, params.padding_before, 0, params.padding_after},
             params.groups,
             params.clamp,
             params.kept}};
  }
};

struct linear_form {
  using params_type = linear_f32_params;
  static constexpr int rank = 2;
  static constexpr bool is_transposed = false;
  TENLAY_KEYED static constexpr transposed_conv2d_f32_params as_conv(const params_type& params) noexcept {
    return {{{1, 1}, {1, 1}, {}, 1, params.clamp, params.kept}};
  }
};

/// What stored float weights were packed from. The clamp is in their label.
struct float_conv_origin {
  stored_geometry geometry;
  std::int32_t rank, is_transposed, kept, winograd;
};
static_assert(packed_label_bytes + sizeof(float_conv_origin) <= conv_header_bytes);

inline namespace TENLAY_ISA_KEY {

template <class Form>
constexpr float_conv_origin origin_of(const conv_shape& shape, const transposed_conv2d_f32_params& params) noexcept {
  return {to_store(shape, {geometry_of(params.conv), params.output_padding}), Form::rank, Form::is_transposed ? 1 : 0,
          static_cast<std::int32_t>(params.conv.kept), params.conv.winograd ? 1 : 0};
}

constexpr transposed_conv2d_f32_params params_in(const float_conv_origin& origin, float_range clamp) noexcept {
  const transposed_conv2d_params stored = params_in(origin.geometry);
  conv2d_f32_params conv = with_clamp(stored.conv, clamp);
  conv.kept = static_cast<dtype>(origin.kept & 0xFF);
  conv.winograd = origin.winograd != 0;
  return {conv, stored.output_padding};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
