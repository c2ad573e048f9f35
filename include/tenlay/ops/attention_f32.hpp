#pragma once

#include "tenlay/engine/attention/entry.hpp"
#include "tenlay/ops/float_operator.hpp"

namespace tenlay {

/// softmax(scale * queries * transpose(keys)) * values, with no matrix of scores. It needs no storage.
///
/// Every tensor has sizes N,heads,tokens,values, in any layout. The queries and the output are f32 or bf16. The keys
/// and the values may also be f16, and are usually the filled part of a cache. If they have fewer heads than the
/// queries, each serves that many of those in a row.
class attention_f32 : public detail::float_operator<attention_f32, attention_f32_params, detail::attention_kernel,
                                                    detail::attention_kernels> {
 public:
  /// An operator that refuses to run.
  TENLAY_KEYED constexpr attention_f32() noexcept = default;

  TENLAY_KEYED static constexpr status check(const attention_f32_params& params) noexcept {
    return detail::is_finite(params.scale) ? status() : status(errc::invalid_argument, "must be finite").about("scale");
  }

  TENLAY_KEYED result<dims> output_sizes(const dims& queries, const dims& keys, const dims& values) const noexcept {
    if (kernel_ == nullptr) return detail::not_created;
    return detail::attention_output_sizes(queries, keys, values, params_.causal);
  }

  /// It depends only on the size of a head and on the threads. 0 if `run` would refuse the shapes.
  TENLAY_KEYED std::size_t scratch_bytes(const any_const_view& queries, const any_const_view& keys,
                                         const any_const_view& values, const executor& threads = {}) const noexcept {
    return plan(queries, keys, values, threads)->bytes;
  }

  /// Enough for any number of tokens. @param head_size The larger of the keys' and the values'.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound(index_t head_size,
                                                                                int concurrency = 1) noexcept {
    TENLAY_TRY(detail::check_sizes({head_size}).about("head_size"));
    const auto parts = detail::lay_out_attention(detail::choose(detail::attention_kernels(), detail::float_kind::any),
                                                 head_size, detail::larger(concurrency, 1));
    TENLAY_TRY(parts.status());
    return parts->bytes;
  }
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound_in_place(index_t head_size,
                                                                                         int concurrency = 1) noexcept {
    return scratch_bound(head_size, concurrency);
  }

  /// Never allocates. A call that fails writes nothing.
  TENLAY_KEYED status run(const any_const_view& queries, const any_const_view& keys, const any_const_view& values,
                          const any_view& output, scratch memory, const executor& threads = {}) const noexcept {
    return run_in({queries, keys, values, output}, memory, threads);
  }

  /// The same, with scratch that it allocates for the call.
  TENLAY_KEYED status run(const any_const_view& queries, const any_const_view& keys, const any_const_view& values,
                          const any_view& output, const executor& threads = {}) const noexcept {
    return run_in({queries, keys, values, output}, detail::buffer::heap{}, threads);
  }

 private:
  TENLAY_KEYED result<detail::attention_scratch> plan(const any_const_view& queries, const any_const_view& keys,
                                                      const any_const_view& values,
                                                      const executor& threads) const noexcept {
    TENLAY_TRY(detail::check_floats(queries).about("queries"));
    TENLAY_TRY(detail::check_stored_floats(keys).about("keys"));
    TENLAY_TRY(detail::check_stored_floats(values).about("values"));
    TENLAY_TRY(output_sizes(queries.sizes(), keys.sizes(), values.sizes()).status());
    return detail::lay_out_attention(*kernel_, detail::larger(keys.size(3), values.size(3)), threads.concurrency());
  }

  template <class Memory>
  TENLAY_KEYED status run_in(const detail::attention_views& views, Memory memory,
                             const executor& threads) const noexcept {
    const result<detail::attention_scratch> parts = plan(views.queries, views.keys, views.values, threads);
    TENLAY_TRY(parts.status());
    TENLAY_TRY(detail::check_float_output(
        views.output, output_sizes(views.queries.sizes(), views.keys.sizes(), views.values.sizes())));
    if (detail::has_no_elements(views.output.sizes())) return {};
    detail::buffer working;
    TENLAY_TRY(working.acquire(memory, parts->bytes));
    TENLAY_TRY(detail::check_outside(views.output, working).about("output"));
    for (const any_const_view* input : {&views.queries, &views.keys, &views.values}) {
      TENLAY_TRY(detail::check_separate(*input, views.output).about("output"));
      TENLAY_TRY(detail::check_outside(*input, working).about("an input"));
    }
    run_attention(*kernel_, params_, views, *parts, working.aligned(), threads);
    return {};
  }
};

}  // namespace tenlay

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/engine/attention/run.hpp"
#endif
