// The sizes and the scratch of attention, and the entry that runs it.
#pragma once

#include "tenlay/core/float_params.hpp"
#include "tenlay/cpu/executor.hpp"
#include "tenlay/engine/checks.hpp"
#include "tenlay/kernels/attention/contract.hpp"

namespace tenlay::detail {

/// So many keys are taken at a time: by a tile of queries, and by one.
inline constexpr index_t tile_keys = 48, line_keys = 96;

/// Where the parts of one worker's scratch start.
struct attention_scratch {
  index_t pitch;  // Of a head, in values.
  index_t queries, sums, scores, states, widened, keys, values;
  index_t worker_bytes;
  std::size_t bytes;
};

/// Each has sizes N,heads,tokens,values.
struct attention_views {
  const any_const_view &queries, &keys, &values;
  const any_view& output;
};

/// @pre the views passed their checks, and the output is not empty.
TENLAY_ENTRY void run_attention(const attention_kernel& kernel, const attention_f32_params& params,
                                const attention_views& views, const attention_scratch& parts, std::byte* memory,
                                const executor& threads) noexcept;

inline namespace TENLAY_ISA_KEY {

constexpr result<dims> attention_output_sizes(const dims& queries, const dims& keys, const dims& values,
                                              bool causal) noexcept {
  TENLAY_TRY(check_sizes(queries, 4).about("queries"));
  TENLAY_TRY(check_sizes(keys, 4).about("keys"));
  TENLAY_TRY(check_sizes(values, 4).about("values"));
  TENLAY_TRY(check_shape(keys, {queries[0], keys[1], keys[2], queries[3]}).about("keys"));
  TENLAY_TRY(check_shape(values, {keys[0], keys[1], keys[2], values[3]}).about("values"));
  if (keys[1] == 0 || queries[1] % keys[1] != 0)
    return status(errc::shape_mismatch, "their heads must divide those of the queries")
        .about("keys")
        .at_axis(1)
        .got(keys[1]);
  if (const std::int64_t least = causal ? queries[2] : smaller<std::int64_t>(queries[2], 1); keys[2] < least)
    return status(errc::shape_mismatch, "there are too few for every query to see one")
        .about("keys")
        .at_axis(2)
        .expecting(least)
        .got(keys[2]);
  if (queries[3] == 0) return status(errc::shape_mismatch, "a head has no values").about("queries").at_axis(3);
  return dims{queries[0], queries[1], queries[2], values[3]};
}

/// It does not depend on the number of tokens. @param head_size The larger of the keys' and the values'.
constexpr result<attention_scratch> lay_out_attention(const attention_kernel& kernel, std::int64_t head_size,
                                                      int workers) noexcept {
  const checked pitch = checked(head_size).rounded_up(kernel.lanes);
  const index_t row_bytes = 4 * kernel.tile_queries;
  buffer_layout layout;
  attention_scratch parts{};
  parts.pitch = pitch.value();
  parts.queries = layout.add(pitch * row_bytes);
  parts.sums = layout.add((pitch + kernel.tile_rows) * row_bytes);
  parts.scores = layout.add(larger((tile_keys + kernel.tile_rows) * row_bytes, 4 * line_keys));
  parts.states = layout.add(4 * row_bytes);
  parts.widened = layout.add((pitch * (tile_keys + kernel.tile_rows) + kernel.tile_rows) * 4);
  parts.keys = layout.add(pitch * line_keys * 4);
  parts.values = layout.add(pitch * line_keys * 4);
  const result<std::size_t> total = with_alignment_room(layout.bytes() * workers);
  TENLAY_TRY(total.status().about("scratch"));
  parts.worker_bytes = layout.bytes().value();
  parts.bytes = *total;
  return parts;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

#ifndef TENLAY_SEPARATE_KERNELS
#include "tenlay/kernels/attention/table.hpp"
#endif
