#pragma once

#include "tenlay/engine/float_fold/entry.hpp"
#include "tenlay/ops/float_operator.hpp"
#include "tenlay/ops/no_tensor.hpp"

namespace tenlay {

/// Rotary embedding: each pair x, y of a head becomes x cos - y sin, x sin + y cos. Tensors are f32 or bf16, each in
/// any layout. It needs no storage or scratch.
class rotary_f32 : public detail::float_operator<rotary_f32, rotary_f32_params, detail::float_fold_kernel,
                                                 detail::float_fold_kernels> {
 public:
  /// An operator that refuses to run.
  TENLAY_KEYED constexpr rotary_f32() noexcept = default;

  TENLAY_KEYED static constexpr status check(const rotary_f32_params& params) noexcept {
    return params.pairs <= rotary_pairs::halves ? status()
                                                : status(errc::invalid_argument, "is unknown").about("pairs");
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept { return same_sizes(input_sizes); }

  /// The output may be the same view as the input. Never allocates. A call that fails writes nothing.
  /// @param input Its last axis is a head, as in N,heads,tokens,values.
  /// @param cosines,sines f32 of sizes such as tokens,pairs, whose last axis is contiguous and whose others broadcast.
  /// A head's values past those pairs stay as they are.
  TENLAY_KEYED status run(const any_const_view& input, const any_const_view& cosines, const any_const_view& sines,
                          const any_view& output, const executor& threads = {}) const noexcept {
    TENLAY_TRY(check_run(input, output, true));
    TENLAY_TRY(check_table(cosines, output).about("cosines"));
    TENLAY_TRY(check_table(sines, output).about("sines"));
    TENLAY_TRY(detail::check_shape(sines.sizes(), cosines.sizes()).about("sines"));
    if (const index_t size = input.size(input.rank() - 1); size > detail::most_rotary_values)
      return status(errc::unsupported, "a head has too many values")
          .about("input")
          .expecting(detail::most_rotary_values)
          .got(size);
    if (!detail::has_no_elements(input.sizes()))
      run_float_rotary(*kernel_, params_.pairs, input, cosines, sines, output, threads);
    return {};
  }

 private:
  TENLAY_KEYED static status check_table(const any_const_view& table, const any_view& output) noexcept {
    TENLAY_TRY(
        detail::check_tensor(table, dtype::f32, detail::clamped(table.rank(), 1, detail::larger(output.rank(), 1))));
    const int last = table.rank() - 1;
    if (output.rank() == 0 || table.size(last) < 1 || table.size(last) > output.size(output.rank() - 1) / 2)
      return status(errc::shape_mismatch, "must have from one pair to half a head").at_axis(last).got(table.size(last));
    for (int axis = 0; axis < last; ++axis) {
      if (table.size(axis) != 1)
        TENLAY_TRY(detail::check_size(axis, table.size(axis), output.size(axis + output.rank() - table.rank())));
    }
    if (table.size(last) > 1 && table.stride(last) != 1)
      return status(errc::layout_mismatch, "must be contiguous").at_axis(last);
    return detail::check_separate(table, output);
  }
};

inline namespace TENLAY_ISA_KEY {

/// Fills the tables of a `rotary_f32`, which are f32 of sizes tokens,pairs. The angle of pair i is the token's position
/// times base^(-i / pairs). It is worked out in double, so late positions lose nothing.
/// @param stretches Optional: a contiguous f32 for each pair, which divides its angle, as for a longer context.
inline status fill_rotary_tables(double base, std::int64_t first_position, const any_view& cosines,
                                 const any_view& sines, const any_const_view& stretches = no_tensor) noexcept {
  using namespace detail;
  const auto is_positive = [](float value) { return is_finite(value) && float_bits<std::int32_t>(value) > 0; };
  if (is_nan(base) || base < 1 || base > 1e30)
    return status(errc::invalid_argument, "must be from 1 to 1e30").about("base");
  TENLAY_TRY(check_tensor(cosines, dtype::f32, 2).about("cosines"));
  TENLAY_TRY(check_output(sines, cosines.sizes(), dtype::f32).about("sines"));
  TENLAY_TRY(check_separate(cosines, sines).about("sines"));
  TENLAY_TRY(check_separate(sines, cosines).about("cosines"));
  const index_t pairs = cosines.size(1);
  for (const any_view* table : {&cosines, &sines})
    TENLAY_TRY(check_affine(stretches, pairs, *table).about("stretches"));
  const auto stretch = [&](index_t i) {
    return is_absent(stretches) ? 1 : static_cast<const float*>(stretches.data())[i];
  };
  for (index_t i = 0; i < pairs; ++i) {
    if (!is_positive(stretch(i)))
      return status(errc::invalid_argument, "must be positive and finite").about("stretches").at_channel(i);
  }
  for (index_t i = 0; i < pairs; ++i) {
    const double step =
        __builtin_pow(base, -static_cast<double>(i) / static_cast<double>(pairs)) / static_cast<double>(stretch(i));
    for (index_t token = 0; token < cosines.size(0); ++token) {
      const double angle = (static_cast<double>(first_position) + static_cast<double>(token)) * step;
      const auto place = [&](const any_view& table) {
        return static_cast<float*>(table.data()) + token * table.stride(0) + i * table.stride(1);
      };
      *place(cosines) = static_cast<float>(__builtin_cos(angle));
      *place(sines) = static_cast<float>(__builtin_sin(angle));
    }
  }
  return {};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/float_fold/rotary.hpp"
#endif
