#pragma once

#include <string_view>

#include "tenlay/core/spec/activation.hpp"
#include "tenlay/engine/elementwise/entry.hpp"
#include "tenlay/ops/weightless.hpp"

namespace tenlay {

namespace detail {

inline constexpr char lookup_kind[] = "lookup_s8";
inline constexpr char clamp_kind[] = "clamp_s8";

}  // namespace detail

/// A function of one 8-bit value, on a tensor of any rank and layout. It holds `table_of(params)` in itself. Use it by
/// a name such as `lookup_s8`. A table that only clamps, or goes between int8 and uint8, runs on a faster kernel.
template <class Params>
class basic_lookup_s8 : public detail::weightless_unary<basic_lookup_s8<Params>, Params> {
 public:
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<basic_lookup_s8> create(const Params& params,
                                                                             storage /*memory*/ = {}) noexcept {
    const result<byte_table> table = table_of(params);
    TENLAY_TRY(table.status());
    basic_lookup_s8 made;
    made.table_ = *table;
    const detail::map_factors clamp = made.factors();
    bool only_clamps = clamp.low <= clamp.high;
    for (std::int32_t x = -128; x < 128; ++x)
      only_clamps = only_clamps && made.signed_entry(x) == detail::clamped(x, clamp.low, clamp.high);
    made.kernel_ = only_clamps ? &detail::choose_map<detail::clamp_kind>() : &detail::choose_map<detail::lookup_kind>();
    return made;
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& input_sizes) const noexcept {
    if (kernel_ == nullptr) return detail::not_created;
    TENLAY_TRY(detail::check_sizes(input_sizes).about("input"));
    return input_sizes;
  }

  /// The views have the table's dtypes, and may have the same elements. Never allocates. A call that fails writes
  /// nothing.
  TENLAY_KEYED status run(const any_const_view& input, const any_view& output,
                          const executor& threads = {}) const noexcept {
    if (kernel_ == nullptr) return detail::not_created;
    TENLAY_TRY(detail::check_tensor(input, table_.from, input.rank()).about("input"));
    TENLAY_TRY(detail::check_output(output, input.sizes(), table_.to));
    TENLAY_TRY(detail::check_part(input, output, output).about("output"));
    if (!detail::has_no_elements(input.sizes())) run(detail::unchecked, input, output, threads);
    return {};
  }

  /// For a runner, whose network and plan made the checks.
  TENLAY_KEYED void run(detail::unchecked_t /*tag*/, const any_const_view& input, const any_const_view& output,
                        const executor& threads) const noexcept {
    const detail::map_factors settings = factors();
    detail::run_map({{kernel_, &settings}, {}, {&input, &input, &input, &output}}, threads);
  }
  using detail::weightless_unary<basic_lookup_s8, Params>::run;

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return kernel_ != nullptr ? kernel_->name : ""; }

  /// An operator that refuses to run.
  TENLAY_KEYED constexpr basic_lookup_s8() noexcept = default;

 private:
  /// From a stored byte to the int8 that has its place in the range.
  TENLAY_KEYED static constexpr std::int32_t flip_of(dtype type) noexcept { return type == dtype::u8 ? -128 : 0; }

  TENLAY_KEYED constexpr std::int32_t signed_entry(std::int32_t x) const noexcept {
    return static_cast<std::int8_t>(table_.entries[static_cast<std::uint8_t>(x ^ flip_of(table_.from))]) ^
           flip_of(table_.to);
  }

  TENLAY_KEYED constexpr detail::map_factors factors() const noexcept {
    return {
        {}, {flip_of(table_.from), 0, flip_of(table_.to)}, {}, signed_entry(-128), signed_entry(127), table_.entries};
  }

  byte_table table_;
  const detail::map_kernel* kernel_ = nullptr;
};

using lookup_s8 = basic_lookup_s8<byte_table>;
using activation_s8 = basic_lookup_s8<activation_params>;
/// Between scales, and between int8 and uint8.
using requantize_s8 = basic_lookup_s8<unary_params>;
using clamp_s8 = basic_lookup_s8<int8_range>;

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/elementwise/run.hpp"
#endif
