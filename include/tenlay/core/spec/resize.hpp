// Resizing an image.
#pragma once

#include "tenlay/core/params.hpp"
#include "tenlay/core/tensor_spec.hpp"

namespace tenlay {

enum class interpolation : std::uint8_t { nearest, bilinear };

/// The input is N,C,H,W.
struct resize_spec {
  tensor_spec input;
  size2d output;
  interpolation mode = interpolation::nearest;
};

}  // namespace tenlay
