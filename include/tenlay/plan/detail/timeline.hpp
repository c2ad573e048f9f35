// Finds the buffers that are in use at the same time.
#pragma once

#include "tenlay/core/detail/arithmetic.hpp"
#include "tenlay/plan/buffer.hpp"
#include "tenlay/plan/detail/shapes.hpp"
#include "tenlay/plan/detail/table.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

template <std::size_t Capacity>
class timeline {
 public:
  constexpr status read(const plan::buffer* buffers, std::size_t count) noexcept {
    if (is_null(buffers) && count > 0) return {errc::null_pointer, "the list of buffers is a null pointer"};
    if (count > 3 * plan::max_nodes)
      return status(errc::unsupported, "too many buffers")
          .expecting(3 * plan::max_nodes)
          .got(saturated<std::int64_t>(count));
    TENLAY_TRY(spans_.make(static_cast<int>(count)));
    TENLAY_TRY(chunk_lasts_.make(spans_.size()));
    for (int i = 0; i < spans_.size(); ++i) {
      const plan::buffer& next = buffers[i];
      if (next.bytes < 0 || next.bytes > most_planned_bytes)
        return status(errc::invalid_argument, "must have from 0 to 2^40 bytes").about("this buffer").got(i);
      if (next.first < 0 || next.last < next.first)
        return status(errc::invalid_argument, "needs 0 <= first <= last").about("this buffer").got(i);
      spans_[i] = {next.first, next.last, i};
    }
    sort_values(spans_.data(), spans_.size(), [](const span& a, const span& b) { return a.first < b.first; });
    for (int i = 0; i < spans_.size(); ++i) chunk_lasts_[i / chunk] = larger(chunk_lasts_[i / chunk], spans_[i].last);
    return {};
  }

  /// Calls visit(index) for each buffer that is in use at some step from `first` to `last`.
  template <class Visit>
  constexpr void during(int first, int last, Visit visit) const noexcept {
    const span* const spans = spans_.data();
    for (int start = 0; start < spans_.size() && spans[start].first <= last; start += chunk) {
      if (chunk_lasts_[start / chunk] < first) continue;
      for (int i = start, end = smaller(start + chunk, spans_.size()); i < end && spans[i].first <= last; ++i) {
        if (spans[i].last >= first) visit(spans[i].index);
      }
    }
  }

 private:
  struct span {
    int first = 0, last = 0, index = 0;
  };
  static constexpr int chunk = 64;

  table<span, Capacity> spans_;       // By their first step.
  table<int, Capacity> chunk_lasts_;  // So that a search skips the chunks that ended before it.
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
