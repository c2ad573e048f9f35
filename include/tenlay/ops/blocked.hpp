// Channel-blocked layouts. A tensor of sizes N,C,H,W in blocks of B is a view of sizes N,ceil(C/B),H,W,B, whose dim
// order says how the blocks lie. The last block is padded if B does not divide C.
#pragma once

#include "tenlay/layout/any_algebra.hpp"
#include "tenlay/ops/copy.hpp"
#include "tenlay/ops/detail/filler.hpp"
#include "tenlay/ops/no_tensor.hpp"

namespace tenlay {

/// Ethos-U's NHCWB16, given B = 16.
using nhcwb = order<0, 2, 1, 3, 4>;
/// oneDNN's nChw8c and nChw16c.
using nchwb = order<0, 1, 2, 3, 4>;

inline namespace TENLAY_ISA_KEY {

/// The sizes of the blocked view. @param axis The one that is cut into blocks.
constexpr result<dims> blocked_sizes(dims sizes, index_t block, int axis = 1) noexcept {
  TENLAY_TRY(detail::check_sizes(sizes).about("sizes"));
  if (axis < 0 || axis >= sizes.size()) return status(errc::out_of_range, "the view has no such axis").got(axis);
  if (block < 1) return status(errc::invalid_argument, "must be at least 1").about("block size").got(block);
  sizes[axis] = detail::ceil_div(static_cast<index_t>(sizes[axis]), block);
  sizes.push_back(block);
  TENLAY_TRY(detail::check_sizes(sizes).about("blocked sizes"));
  return sizes;
}

}  // namespace TENLAY_ISA_KEY

namespace detail {
inline namespace TENLAY_ISA_KEY {

template <class Plain, class Blocked>
status check_blocked(const Plain& plain, const Blocked& blocked, int axis) noexcept {
  TENLAY_TRY(plain.check().about("the plain view"));
  TENLAY_TRY(check_tensor(blocked, plain.dtype(), plain.rank() + 1).about("the blocked view"));
  const result<dims> sizes = blocked_sizes(plain.sizes(), blocked.size(plain.rank()), axis);
  TENLAY_TRY(sizes.status());
  return check_shape(blocked.sizes(), *sizes).about("the blocked view");
}

/// Calls move(plain part, blocked part), with equal sizes, for the whole blocks and then for the rest.
template <class Plain, class Blocked, class Move>
status for_blocks_and_rest(const Plain& plain, const Blocked& blocked, int axis, Move move) noexcept {
  const int last = plain.rank();
  const index_t block = blocked.size(last);
  const index_t whole = plain.size(axis) / block;
  const auto move_part = [&](index_t first, index_t blocks, index_t width) {
    const Plain cut = *split(*slice(plain, axis, first * block, first * block + blocks * width), axis, {blocks, width});
    dims axes = erased(contiguous_order(last + 1), axis + 1);
    axes.push_back(axis + 1);
    return move(*permute(cut, axes), *slice(*slice(blocked, axis, first, first + blocks), last, 0, width));
  };
  TENLAY_TRY(move_part(0, whole, block));
  return whole == blocked.size(axis) ? status() : move_part(whole, 1, plain.size(axis) % block);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Copies into blocks, and fills the last one up. Never allocates, and on failure writes nothing.
/// @param padding A view of rank 0, such as one of the zero point. With none, the padding is zeros.
inline status to_blocked(const any_const_view& plain, const any_view& blocked, int axis = 1,
                         const any_const_view& padding = no_tensor, const executor& threads = {}) noexcept {
  TENLAY_TRY(detail::check_blocked(plain, blocked, axis));
  TENLAY_TRY(detail::check_separate(plain, blocked).about("the blocked view"));
  detail::filler filler;
  TENLAY_TRY(filler.take(padding, plain.dtype()).about("padding"));

  TENLAY_TRY(detail::for_blocks_and_rest(
      plain, blocked, axis, [&](const any_const_view& from, const any_view& to) { return copy(from, to, threads); }));
  const index_t rest = plain.size(axis) % blocked.size(plain.rank());
  if (rest == 0) return {};
  filler.fill(*slice(*slice(blocked, axis, -1, PTRDIFF_MAX), -1, rest, PTRDIFF_MAX), threads);
  return {};
}

/// Copies out of blocks. The padding is not read.
inline status from_blocked(const any_const_view& blocked, const any_view& plain, int axis = 1,
                           const executor& threads = {}) noexcept {
  TENLAY_TRY(detail::check_blocked(plain, blocked, axis));
  TENLAY_TRY(detail::check_separate(blocked, plain).about("the plain view"));
  return detail::for_blocks_and_rest(
      plain, blocked, axis, [&](const any_view& to, const any_const_view& from) { return copy(from, to, threads); });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
