// Runs attention, some of the queries of one head of the cache at a time.
#pragma once

#include "tenlay/engine/attention/entry.hpp"
#include "tenlay/engine/gemm/blocks.hpp"
#include "tenlay/engine/stripe.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <class Void>
auto* head_at(const basic_any_view<Void>& tensor, index_t n, index_t head, index_t token) noexcept {
  using byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
  return static_cast<byte*>(tensor.data()) + n * byte_stride(tensor, 0) + head * byte_stride(tensor, 1) +
         token * byte_stride(tensor, 2);
}

/// One head of the keys or of the values, as kernels take it.
class cached_head {
 public:
  /// @param spare For `line_keys` rows, if they cannot be read where they lie.
  cached_head(const attention_kernel& kernel, const any_const_view& cache, index_t n, index_t head,
              std::byte* spare) noexcept
      : cache_(cache),
        start_(head_at(cache, n, head, 0)),
        spare_(spare),
        size_(round_up(cache.size(3), kernel.lanes)),
        bytes_(size_of(cache.dtype())) {
    if (size_ != cache.size(3)) fill_bytes(spare, 0, line_keys * size_ * bytes_);
  }

  /// For the kernel's lists of functions.
  int form() const noexcept { return cache_.dtype() == dtype::f32 ? 0 : cache_.dtype() == dtype::bf16 ? 1 : 2; }

  cached_rows rows(stripe tokens) const noexcept {
    const index_t stride = byte_stride(cache_, 2);
    const std::byte* const first = start_of(tokens.first);
    if (size_ == cache_.size(3) && cache_.stride(3) == 1) return {first, tokens.count, stride, size_, first};
    copy_strided({{tokens.count, stride, size_ * bytes_}, {cache_.size(3), byte_stride(cache_, 3), bytes_}}, bytes_,
                 first, spare_);
    return {spare_, tokens.count, size_ * bytes_, size_, spare_};
  }

  const std::byte* start_of(index_t token) const noexcept { return start_ + token * byte_stride(cache_, 2); }

  void widen(const float_casts& casts, stripe tokens, float* to, index_t pitch) const noexcept {
    const cached_rows from = rows(tokens);
    for (index_t i = 0; i < from.count; ++i)
      widen_run(casts, cache_.dtype(), from.first + i * from.stride, size_, to + i * pitch);
  }

 private:
  const any_const_view& cache_;
  const std::byte* start_;
  std::byte* spare_;
  index_t size_, bytes_;
};

/// A head of the cache serves a group of the queries' heads. Its queries are counted by token, and then within that.
class attender {
 public:
  attender(const attention_kernel& kernel, const attention_f32_params& params, const attention_views& views,
           const attention_scratch& parts, std::byte* memory, index_t cache_head, stripe queries) noexcept
      : kernel_(kernel),
        params_(params),
        views_(views),
        parts_(parts),
        memory_(memory),
        queries_(queries),
        n_(cache_head / views.keys.size(1)),
        head_(cache_head % views.keys.size(1)),
        group_(views.queries.size(1) / views.keys.size(1)),
        keys_(kernel, views.keys, n_, head_, memory + parts.keys),
        values_(kernel, views.values, n_, head_, memory + parts.values) {}

  /// Many queries, with a lane for each.
  void as_tile() const noexcept {
    const index_t width = kernel_.tile_queries;
    start(1, width, width * (parts_.pitch + kernel_.tile_rows));
    float* const widened = floats(parts_.widened);
    fill_bytes(widened, 0, parts_.keys - parts_.widened);
    auto* const seen = bytes_as<std::int32_t>(floats(parts_.states) + 3 * width);
    const index_t end = keys_seen_by(queries_.count - 1);
    for (index_t first = 0; first < end; first += tile_keys) {
      const stripe tokens{first, smaller(tile_keys, end - first)};
      // Most blocks lie wholly before the first query.
      for (index_t i = 0; (first == 0 || first + tile_keys > keys_seen_by(0)) && i < width; ++i)
        seen[i] = static_cast<std::int32_t>(clamped<index_t>(keys_seen_by(i) - first, 0, tile_keys));
      keys_.widen(kernel_.casts, tokens, widened, parts_.pitch);
      kernel_.multiply({tokens.count, views_.keys.size(3), widened, parts_.pitch, 1, floats(parts_.queries), nullptr,
                        floats(parts_.scores)});
      kernel_.soften_tile(floats(parts_.scores), tokens.count, seen, state(0));
      values_.widen(kernel_.casts, tokens, widened, parts_.pitch);
      kernel_.multiply({views_.values.size(3), tokens.count, widened, 1, parts_.pitch, floats(parts_.scores),
                        state(0).kept, floats(parts_.sums)});
    }
    finish(1, width);
  }

  /// Few queries, each with lanes along its head.
  void one_by_one() const noexcept {
    start(parts_.pitch, 1, queries_.count * parts_.pitch);
    float* const scores = floats(parts_.scores);
    const index_t end = keys_seen_by(queries_.count - 1);
    for (index_t first = 0; first < end; first += line_keys) {
      cached_rows keys = keys_.rows({first, smaller(line_keys, end - first)});
      cached_rows values = values_.rows({first, keys.count});
      keys.next = values.first;
      if (first + line_keys < end) values.next = keys_.start_of(first + line_keys);
      for (index_t i = 0; i < queries_.count; ++i) {
        keys.count = values.count = smaller(line_keys, keys_seen_by(i) - first);
        if (keys.count <= 0) continue;
        kernel_.score[keys_.form()](floats(parts_.queries) + i * parts_.pitch, keys, scores);
        kernel_.soften(scores, keys.count, state(i));
        kernel_.mix[values_.form()](scores, values, *state(i).kept, floats(parts_.sums) + i * parts_.pitch);
      }
    }
    finish(parts_.pitch, 1);
  }

 private:
  float* floats(index_t offset) const noexcept { return bytes_as<float>(memory_ + offset); }

  running_softmax state(index_t i) const noexcept {
    float* const first = floats(parts_.states) + i;
    return {first, first + kernel_.tile_queries, first + 2 * kernel_.tile_queries};
  }

  index_t token_of(index_t i) const noexcept { return (queries_.first + i) / group_; }
  index_t head_of(index_t i) const noexcept { return head_ * group_ + (queries_.first + i) % group_; }
  index_t keys_seen_by(index_t i) const noexcept {
    return views_.keys.size(2) - (params_.causal ? views_.queries.size(2) - 1 - token_of(i) : 0);
  }

  /// Scales the queries into scratch, with these strides, and clears so many sums.
  void start(index_t query_stride, index_t value_stride, index_t used) const noexcept {
    const any_const_view& from = views_.queries;
    const index_t size = from.size(3);
    const index_t step = byte_stride(from, 3);
    const dtype type = from.dtype();
    const float scale =
        magnitude_bits(params_.scale) != 0 ? params_.scale : quotient(1.0F, __builtin_sqrtf(static_cast<float>(size)));
    fill_bytes(floats(parts_.queries), 0, smaller(4 * used, parts_.sums - parts_.queries));
    fill_bytes(floats(parts_.sums), 0, 4 * used);
    for (index_t i = 0; i < kernel_.tile_queries; ++i) *state(i).largest = -0x1.FFFFFEp127F, *state(i).total = 0;
    for (index_t i = 0; i < queries_.count; ++i) {
      const std::byte* const query = head_at(from, n_, head_of(i), token_of(i));
      float* const to = floats(parts_.queries) + i * query_stride;
      for (index_t k = 0; k < size; ++k) to[k * value_stride] = read_float(type, query + k * step) * scale;
    }
  }

  void finish(index_t query_stride, index_t value_stride) const noexcept {
    const any_view& to = views_.output;
    const index_t size = to.size(3);
    const index_t step = byte_stride(to, 3);
    const dtype type = to.dtype();
    for (index_t i = 0; i < queries_.count; ++i) {
      std::byte* const out = head_at(to, n_, head_of(i), token_of(i));
      const float* const sums = floats(parts_.sums) + i * query_stride;
      const float share = quotient(1.0F, *state(i).total);
      for (index_t k = 0; k < size; ++k) write_float(type, out + k * step, sums[k * value_stride] * share);
    }
  }

  const attention_kernel& kernel_;
  const attention_f32_params& params_;
  const attention_views& views_;
  const attention_scratch& parts_;
  std::byte* memory_;
  stripe queries_;
  index_t n_, head_, group_;
  cached_head keys_, values_;
};

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_attention(const attention_kernel& kernel, const attention_f32_params& params,
                                const attention_views& views, const attention_scratch& parts, std::byte* memory,
                                const executor& threads) noexcept {
  const index_t heads = views.keys.size(0) * views.keys.size(1);
  const index_t queries = views.queries.size(1) / views.keys.size(1) * views.queries.size(2);
  const bool by_tiles = 2 * queries > kernel.tile_queries;
  const bool heads_share_evenly = heads % threads.concurrency() == 0 || heads / 4 >= threads.concurrency();
  const index_t together = by_tiles ? kernel.tile_queries : heads_share_evenly ? queries : 1;
  const index_t head_parts = ceil_div(queries, together);
  threads.run(heads * head_parts, [&](int worker, index_t index) {
    const attender part(kernel, params, views, parts, memory + worker * parts.worker_bytes, index / head_parts,
                        piece(index % head_parts, together, queries));
    by_tiles ? part.as_tile() : part.one_by_one();
  });
}

}  // namespace tenlay::detail
