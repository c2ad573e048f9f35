// The contract of kernels that change the dtype of contiguous rows, by way of float.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tenlay/core/dtype.hpp"
#include "tenlay/cpu/detail/dispatch.hpp"

namespace tenlay::detail {

enum class convert_kind : std::uint8_t {
  affine,
  dividing,  ///< From f32 to bytes, with constants that never vary. It divides by `multiply`, and rounds ties away from
             ///< zero.
};

/// The most elements that a kernel converts at once.
inline constexpr index_t convert_step = 64;

/// Which index goes into the arrays of constants. By element, they must hold at least `convert_step` values.
enum class varies : std::uint8_t { never, by_row, by_element };

/// y = (x - subtract) * multiply, each step rounded to float. A float output is y, rounded to nearest even. An integer
/// output is clamp(round_to_even(y) + add, low, high), where a NaN counts as 0.
///
/// Both dtypes pass `converts_through_float`. `add`, `low` and `high` are values that the output can hold.
struct convert_run {
  const std::byte* src;
  std::byte* dst;
  index_t count;  // Adjacent elements in a row.
  index_t rows, src_stride, dst_stride;
  dtype from, to;
  varies constants;
  const float* subtract;
  const float* multiply;
  const std::int32_t* add;
  std::int32_t low, high;
};
using convert_fn = void(const convert_run& run) noexcept;

struct convert_kernel {
  std::string_view name;
  isa needs;
  convert_kind kind;
  convert_fn* run;
};

TENLAY_ENTRY TENLAY_TARGET_CONSTEXPR kernel_list<convert_kernel> convert_kernels() noexcept;

inline namespace TENLAY_ISA_KEY {

constexpr bool is_narrow_integer(dtype type) noexcept {
  return type == dtype::u8 || type == dtype::i8 || type == dtype::i16;
}
constexpr bool converts_through_float(dtype type) noexcept { return is_narrow_integer(type) || is_narrow_float(type); }

/// One row, as a run of its own.
constexpr convert_run row_of(convert_run run, index_t row) noexcept {
  run.src += row * run.src_stride;
  run.dst += row * run.dst_stride;
  run.rows = 1;
  if (run.constants == varies::by_row) run.subtract += row, run.multiply += row, run.add += row;
  return run;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
