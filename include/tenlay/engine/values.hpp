// How a driver moves a tensor's values to a buffer in the form that kernels take, and back. On the tensor's side
// strides count bytes, and on the buffer's values. Axes are outermost first, and none is empty.
#pragma once

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/engine/copy/entry.hpp"
#include "tenlay/engine/image.hpp"
#include "tenlay/kernels/floats/contract.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

struct byte_values {
  using value = std::int8_t;

  /// Whether kernels can take a run of a tensor where it lies.
  static constexpr bool suits(dtype /*type*/, index_t stride) noexcept { return stride == 1; }
  static constexpr index_t bytes_of(dtype /*type*/) noexcept { return 1; }

  template <std::size_t Count>
  static void gather(const copy_axis (&axes)[Count], dtype /*type*/, const void* from, value* to) noexcept {
    copy_strided_bytes(axes, from, to);
  }

  static void repeat(dtype /*type*/, const void* from, index_t count, value* to) noexcept {
    fill_bytes(to, *static_cast<const value*>(from), count);
  }

  template <std::size_t Count>
  static void scatter(const copy_axis (&axes)[Count], const value* from, dtype /*type*/, void* to) noexcept {
    copy_strided_bytes(axes, from, to);
  }
};

/// @pre the type is f32, bf16 or f16.
inline float read_float(dtype type, const void* from) noexcept {
  if (type == dtype::f32) return read<float>(from);
  return type == dtype::bf16 ? static_cast<float>(read<bf16>(from)) : static_cast<float>(read<f16>(from));
}

/// Rounds to the same types.
inline void write_float(dtype type, void* to, float value) noexcept {
  if (type == dtype::f32) return write(to, value);
  type == dtype::bf16 ? write(to, bf16(value)) : write(to, f16(value));
}

/// Adjacent values of those types.
inline void widen_run(const float_casts& casts, dtype type, const void* from, index_t count, float* to) noexcept {
  if (type == dtype::f32) return copy_bytes(to, from, 4 * count);
  type == dtype::bf16 ? casts.widen(static_cast<const bf16*>(from), count, to)
                      : casts.widen_f16(static_cast<const f16*>(from), count, to);
}

/// For tensors of f32 or bf16, whose buffers are f32.
struct float_values {
  using value = float;

  static constexpr bool suits(dtype type, index_t stride) noexcept { return type == dtype::f32 && stride == 4; }
  static constexpr index_t bytes_of(dtype type) noexcept { return type == dtype::f32 ? 4 : 2; }

  /// It also takes f16, a value at a time.
  template <std::size_t Count>
  void gather(const copy_axis (&axes)[Count], dtype type, const void* from, value* to) const noexcept {
    if (type == dtype::f32) return copy_strided(scaled(axes, 1, 4).axes, 4, from, to);
    index_t count = 1;
    for (const copy_axis& axis : axes) count *= axis.size;
    if (type == dtype::bf16 && axes[0].size * axes[0].dst_stride == count) {
      // They pass through the second half of their own place.
      bf16* const halves = bytes_as<bf16>(to) + count;
      copy_strided(scaled(axes, 1, 2).axes, 2, from, halves);
      return casts.widen(halves, count, to);
    }
    for (index_t i = 0; i < axes[0].size; ++i) {
      const void* const part = static_cast<const std::byte*>(from) + i * axes[0].src_stride;
      if constexpr (Count == 1) {
        to[i * axes[0].dst_stride] = read_float(type, part);
      } else {
        axis_list<Count - 1> inner{};
        for (std::size_t axis = 1; axis < Count; ++axis) inner.axes[axis - 1] = axes[axis];
        gather(inner.axes, type, part, to + i * axes[0].dst_stride);
      }
    }
  }

  static void repeat(dtype type, const void* from, index_t count, value* to) noexcept {
    write(to, read_float(type, from));
    for (index_t done = 1; done < count; done *= 2) copy_bytes(to + done, to, 4 * smaller(done, count - done));
  }

  /// It may overwrite the buffer. @pre that has no gaps.
  template <std::size_t Count>
  void scatter(const copy_axis (&axes)[Count], value* from, dtype type, void* to) const noexcept {
    if (type == dtype::bf16) casts.narrow(from, axes[0].size * axes[0].src_stride, bytes_as<bf16>(from));
    copy_strided(scaled(axes, bytes_of(type), 1).axes, bytes_of(type), from, to);
  }

  template <std::size_t Count>
  struct axis_list {
    copy_axis axes[Count];
  };

  template <std::size_t Count>
  static axis_list<Count> scaled(const copy_axis (&axes)[Count], index_t src, index_t dst) noexcept {
    axis_list<Count> all{};
    for (std::size_t i = 0; i < Count; ++i)
      all.axes[i] = {axes[i].size, axes[i].src_stride * src, axes[i].dst_stride * dst};
    return all;
  }

  const float_casts& casts;
};

/// An image of any dtype, whose strides count bytes. Those of an input are not written.
struct any_image : image<std::byte> {
  dtype type;
};

template <class Values, class Void>
any_image any_image_of(const basic_any_view<Void>& tensor, index_t n) noexcept {
  const index_t bytes = Values::bytes_of(tensor.dtype());
  const auto stride = [&](int axis) { return tensor.size(axis) == 1 ? 0 : tensor.stride(axis) * bytes; };
  auto* const start = static_cast<std::byte*>(const_cast<void*>(tensor.data()));
  // A band that lies wholly in the padding reads no rows, and every part of it is null too.
  if (has_no_elements(tensor.sizes())) return {{nullptr, tensor.size(2), tensor.size(3), 0, 0, 0}, tensor.dtype()};
  return {{start + n * stride(0), tensor.size(2), tensor.size(3), tensor.size(1) == 1 ? bytes : stride(1), stride(2),
           stride(3)},
          tensor.dtype()};
}

/// The same for a buffer of channels-last values.
template <class Value>
any_image buffer_image(Value* values, index_t height, index_t width, index_t channels) noexcept {
  constexpr index_t bytes = sizeof(Value);
  return {{bytes_as<std::byte>(values), height, width, bytes, width * channels * bytes, channels * bytes},
          dtype_of<Value>};
}

/// From the start of an image, to a buffer whose rows are `pitch` values apart.
template <class Values>
void gather_pixels(const Values& values, const any_image& from, size2d pixels, index_t channels,
                   typename Values::value* to, index_t pitch) noexcept {
  values.gather({{pixels.height, from.row_stride, pitch},
                 {pixels.width, from.column_stride, channels},
                 {channels, from.channel_stride, 1}},
                from.type, from.data, to);
}

template <class Values>
void scatter_pixels(const Values& values, typename Values::value* from, size2d pixels, index_t channels,
                    const any_image& to) noexcept {
  values.scatter({{pixels.height, pixels.width * channels, to.row_stride},
                  {pixels.width, channels, to.column_stride},
                  {channels, 1, to.channel_stride}},
                 from, to.type, to.data);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
