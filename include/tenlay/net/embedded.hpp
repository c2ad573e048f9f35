// What a header from `embed_model` is made of. docs/guide_firmware.md shows one in use.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tenlay/layout/view.hpp"
#include "tenlay/plan/schedule.hpp"

// Operators are created while compiling, so their kernels must be known then.
#if TENLAY_SMALL_CORE && TENLAY_FIXED_TARGET && !defined(TENLAY_SEPARATE_KERNELS) && \
    __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define TENLAY_CAN_EMBED 1
#else
#define TENLAY_CAN_EMBED 0
#endif

namespace tenlay::net {

/// The RAM of one model, or of several that take turns. It is aligned, and needs no setting up.
template <class... Models>
struct arena_for {
  static constexpr std::size_t size = [] {
    std::size_t most = 1;
    ((most = Models::arena_bytes > most ? Models::arena_bytes : most), ...);
    return most;
  }();

  template <std::size_t Needed>
  TENLAY_KEYED std::byte* start() noexcept {
    static_assert(Needed <= size, "tenlay: this arena is too small for the model: name the model in its arena_for");
    return bytes;
  }

  alignas(8) std::byte bytes[size];
};

/// An input or an output. A stored integer q stands for scale * (q - zero_point).
template <class View, std::size_t ArenaBytes>
struct port {
  using view_type = View;

  /// An input is written before each run, which overwrites it. An output lasts until the arena's next input is.
  template <class... Models>
  TENLAY_KEYED View operator()(arena_for<Models...>& arena) const noexcept {
    void* const place = offset < 0 ? const_cast<void*>(constant) : arena.template start<ArenaBytes>() + offset;
    return View(static_cast<typename View::element_type*>(place));
  }

  float scale;
  std::int32_t zero_point;
  index_t offset;  ///< In the arena, or -1 for an output that is a constant.
  const void* constant;
};

/// One call of an operator, or a move.
struct embedded_step {
  status (*run)(const void* constants, const index_t* rows, std::byte* arena) noexcept;
  const void* constants;
  const index_t* rows;  ///< Null, or the words of a `call_rows`.
};

template <std::size_t ArenaBytes>
struct embedded_steps {
  /// Those from `first` to before `end`, so that firmware can do other work between them.
  template <class... Models>
  TENLAY_KEYED status run(arena_for<Models...>& arena, int first, int end) const noexcept {
    if (first < 0 || end > count) return {errc::out_of_range, "the model has no such step"};
    for (int i = first; i < end; ++i)
      TENLAY_TRY(steps[i].run(steps[i].constants, steps[i].rows, arena.template start<ArenaBytes>()));
    return {};
  }

  const embedded_step* steps;
  int count;
};

/// What an input or an output holds in a model's sample run. The values lie as they do in the arena.
struct sample {
  index_t offset, bytes;
  const std::int8_t* values;
};

template <class... Models>
struct model_list {};

}  // namespace tenlay::net
