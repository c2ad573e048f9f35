// The checks that operators share. Each runs before any byte of the output is written.
#pragma once

#include "tenlay/core/detail/size_checks.hpp"
#include "tenlay/core/memory.hpp"
#include "tenlay/core/params.hpp"
#include "tenlay/core/rounding.hpp"
#include "tenlay/core/spec/line.hpp"
#include "tenlay/core/spec/rows.hpp"
#include "tenlay/layout/any_view.hpp"
#include "tenlay/layout/detail/absent.hpp"
#include "tenlay/layout/detail/overlap.hpp"

namespace tenlay::detail {

inline constexpr status not_created{errc::invalid_argument, "the operator was never created, or was moved from"};
inline constexpr status not_a_scale{errc::invalid_argument, "must be finite and not negative"};
inline constexpr status output_meets_itself{errc::overlap, "two of its elements may share an address"};
inline constexpr status output_meets_input{errc::overlap, "may share memory with an input"};

inline namespace TENLAY_ISA_KEY {

template <class Void>
status check_tensor(const basic_any_view<Void>& tensor, dtype type, int rank) noexcept {
  TENLAY_TRY(tensor.check());
  TENLAY_TRY(check_dtype(tensor.dtype(), type));
  return check_rank(tensor.rank(), rank);
}

template <class Void>
status check_int8_tensor(const basic_any_view<Void>& tensor) noexcept {
  return check_tensor(tensor, dtype::i8, tensor.rank());
}

/// @param sizes What the operator's `output_sizes` said.
inline status check_output(const any_view& output, const result<dims>& sizes, dtype type = dtype::i8) noexcept {
  TENLAY_TRY(check_tensor(output, type, output.rank()).about("output"));
  TENLAY_TRY(sizes.status());
  return check_shape(output.sizes(), *sizes).about("output");
}

/// A vector with one value for each output channel, or none at all.
inline status check_bias(const any_const_view& bias, dtype type, index_t channels) noexcept {
  if (is_absent(bias)) return {};
  TENLAY_TRY(check_tensor(bias, type, 1).about("bias"));
  return check_size(0, bias.size(0), channels).about("bias");
}

constexpr status check_float_type(dtype type) noexcept {
  if (type == dtype::f32 || type == dtype::bf16) return {};
  return status(errc::dtype_mismatch, "must be f32 or bf16").got(static_cast<int>(type));
}

template <class Void>
status check_floats(const basic_any_view<Void>& tensor) noexcept {
  TENLAY_TRY(tensor.check());
  return check_float_type(tensor.dtype());
}

/// For values that are only stored, such as weights.
template <class Void>
status check_stored_floats(const basic_any_view<Void>& tensor) noexcept {
  TENLAY_TRY(tensor.check());
  if (is_narrow_float(tensor.dtype())) return {};
  return status(errc::dtype_mismatch, "must be f32, bf16 or f16").got(static_cast<int>(tensor.dtype()));
}

/// f32 or bf16 with one value for each output, or absent.
inline status check_float_bias(const any_const_view& bias, index_t outputs) noexcept {
  if (!is_absent(bias)) TENLAY_TRY(check_floats(bias).about("bias"));
  return check_bias(bias, bias.dtype(), outputs);
}

/// For an operator on floats. @param sizes What its `output_sizes` said.
inline status check_float_output(const any_view& output, const result<dims>& sizes) noexcept {
  TENLAY_TRY(check_floats(output).about("output"));
  TENLAY_TRY(sizes.status());
  return check_shape(output.sizes(), *sizes).about("output");
}

constexpr status check_clamp(float_range range) noexcept {
  if (!is_nan(range.low) && !is_nan(range.high) && settled(range.low) <= settled(range.high)) return {};
  return status(errc::invalid_argument, "a bound is NaN, or the low one is above the high one").about("clamp");
}

/// Checks that the order of writes cannot matter. @pre both passed `check`.
inline status check_separate(const any_const_view& input, const any_view& output) noexcept {
  if (has_no_elements(output.sizes())) return {};
  if (may_overlap_itself(output)) return output_meets_itself;
  if (!has_no_elements(input.sizes()) && may_overlap(input, output)) return output_meets_input;
  return {};
}

/// The same for an input that goes to `part` of the output, and may be there already. @pre it has that part's sizes.
inline status check_part(const any_const_view& input, const any_view& part, const any_view& output) noexcept {
  if (has_no_elements(part.sizes()) || !same_elements(input, part)) return check_separate(input, output);
  return may_overlap_itself(output) ? output_meets_itself : status();
}

/// For an int8 operator that maps each line along an axis, in place if need be. @return The axis, from the start.
inline result<int> check_lines(const any_const_view& input, const any_view& output, int axis) noexcept {
  TENLAY_TRY(check_int8_tensor(input).about("input"));
  const result<int> found = line_axis(axis, input.sizes());
  TENLAY_TRY(found.status());
  TENLAY_TRY(check_output(output, input.sizes()));
  TENLAY_TRY(check_part(input, output, output).about("output"));
  return found;
}

/// @pre `tensor` passed `check`, or is absent.
template <class Void>
status check_outside(const basic_any_view<Void>& tensor, const buffer& memory) noexcept {
  if (memory.size() == 0 || has_no_elements(tensor.sizes())) return {};
  if (!intersect(range_of(tensor), range_of(memory.start(), memory.size()))) return {};
  return {errc::overlap, "shares memory with the scratch or the storage"};
}

/// What every `run` checks about its scratch, and about the operator's storage.
inline status check_buffers(const any_const_view& input, const any_view& output, const buffer& scratch_memory,
                            const buffer& packed) noexcept {
  TENLAY_TRY(check_outside(input, scratch_memory).about("input"));
  TENLAY_TRY(check_outside(output, scratch_memory).about("output"));
  TENLAY_TRY(check_outside(output, packed).about("output"));
  if (!intersect(range_of(scratch_memory.start(), scratch_memory.size()), range_of(packed.start(), packed.size()))) {
    return {};
  }
  return status(errc::overlap, "shares memory with the storage").about("scratch");
}

/// The bytes of a constant that an operator reads in place. An absent or empty one has none.
inline byte_range range_of_constant(const any_const_view& constant) noexcept {
  return is_absent(constant) || has_no_elements(constant.sizes()) ? byte_range{} : range_of(constant);
}

/// That none of those lies in what a call writes.
template <std::size_t Count>
status check_spares(const byte_range (&constants)[Count], const char* const (&names)[Count],
                    byte_range written) noexcept {
  for (std::size_t i = 0; i < Count; ++i) {
    if (intersect(constants[i], written))
      return status(errc::overlap, "shares memory with the storage, the scratch or the output").about(names[i]);
  }
  return {};
}

/// Checks the sizes of the views of a call on some rows. @param made The operator.
template <class Operator>
status check_band_sizes(const Operator& made, const any_const_view& input, const any_view& output,
                        band place) noexcept {
  TENLAY_TRY(check_rank(input.rank(), 4).about("input"));
  TENLAY_TRY(check_rank(output.rank(), 4).about("output"));
  const result<dims> whole = made.output_sizes(with_height(input.sizes(), place.input_height));
  TENLAY_TRY(whole.status());
  const row_span rows{place.first_row, output.size(row_axis)};
  TENLAY_TRY(check_rows(rows, (*whole)[row_axis]));
  TENLAY_TRY(check_shape(output.sizes(), with_height(*whole, rows.count)).about("output"));
  return check_size(row_axis, input.size(row_axis), made.input_rows(rows, place.input_height).count).about("input");
}

/// The same, and that they are int8.
template <class Operator>
TENLAY_ONE_COPY status check_band(const Operator& made, const any_const_view& input, const any_view& output,
                                  band place) noexcept {
  TENLAY_TRY(check_int8_tensor(input).about("input"));
  TENLAY_TRY(check_int8_tensor(output).about("output"));
  return check_band_sizes(made, input, output, place);
}

template <class Operator>
status check_float_band(const Operator& made, const any_const_view& input, const any_view& output,
                        band place) noexcept {
  TENLAY_TRY(check_floats(input).about("input"));
  TENLAY_TRY(check_floats(output).about("output"));
  return check_band_sizes(made, input, output, place);
}

/// A layer norm's gains or offsets, if it has them.
inline status check_affine(const any_const_view& values, index_t size, const any_view& output) noexcept {
  if (is_absent(values)) return {};
  TENLAY_TRY(check_tensor(values, dtype::f32, 1));
  TENLAY_TRY(check_size(0, values.size(0), size));
  TENLAY_TRY(check_dense_in(values.sizes(), values.strides(), {0}));
  return check_separate(values, output);
}

/// The axis of a norm, from the start, once its gains and offsets are checked. @pre the output is sound.
inline result<int> check_norm(int axis, const any_const_view& gains, const any_const_view& offsets,
                              const any_view& output) noexcept {
  const result<int> found = line_axis(axis, output.sizes());
  TENLAY_TRY(found.status());
  TENLAY_TRY(check_affine(gains, output.size(*found), output).about("gains"));
  TENLAY_TRY(check_affine(offsets, output.size(*found), output).about("offsets"));
  return found;
}

/// An input's stride along one axis of an output of this rank, to which it broadcasts.
inline index_t broadcast_stride(const any_const_view& input, int rank, int axis) noexcept {
  const int own = axis + input.rank() - rank;
  return own < 0 || input.size(own) == 1 ? 0 : input.stride(own);
}

/// That the output is this input, or apart from it. @pre the input broadcasts to it.
TENLAY_ONE_COPY inline status check_operand(const any_const_view& input, const any_view& output) noexcept {
  dims strides = output.sizes();
  for (int axis = 0; axis < output.rank(); ++axis) strides[axis] = broadcast_stride(input, output.rank(), axis);
  return check_part({unchecked, input.data(), input.dtype(), output.sizes(), strides}, output, output).about("output");
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
