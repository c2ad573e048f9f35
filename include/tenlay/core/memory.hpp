// Memory that the caller lends to an operator, and how operators divide it.
#pragma once

#include <cstdint>
#include <cstdlib>

#include "tenlay/core/detail/arithmetic.hpp"
#include "tenlay/core/result.hpp"

namespace tenlay {

/// Memory for the length of one `run`, at any alignment. Calls that run at once each need their own.
struct scratch {
  void* data;
  std::size_t size;
};

/// Memory that holds an operator's packed weights for as long as the operator lives, at any alignment.
/// Its contents suit one CPU and one version of the library.
struct storage {
  void* data;
  std::size_t size;
};

/// A layer's packed weights, to save and map again. They are a cache for one kind of CPU and one version of the
/// library, so keep the weights that they were made from.
struct packed_weights {
  const void* data;
  std::size_t size;
};

namespace detail {

inline constexpr index_t cache_line = 64;

inline namespace TENLAY_ISA_KEY {

/// @pre the alignment is a power of two.
inline std::byte* aligned_up(void* start, index_t alignment) noexcept {
  return static_cast<std::byte*>(start) +
         (-reinterpret_cast<std::uintptr_t>(start) & static_cast<std::uintptr_t>(alignment - 1));
}

}  // namespace TENLAY_ISA_KEY

/// Bytes that start on a cache line, borrowed from the caller or, for the short forms of operators, from malloc.
class buffer {
 public:
  TENLAY_KEYED buffer() noexcept = default;
  TENLAY_KEYED buffer(buffer&& other) noexcept : start_(other.start_), size_(other.size_), release_(other.release_) {
    other.start_ = nullptr;
  }
  TENLAY_KEYED buffer& operator=(buffer&& other) noexcept {
    if (this != &other) {
      release();
      start_ = other.start_;
      size_ = other.size_;
      release_ = other.release_;
      other.start_ = nullptr;
    }
    return *this;
  }
  buffer(const buffer&) = delete;
  buffer& operator=(const buffer&) = delete;
  TENLAY_KEYED ~buffer() { release(); }

  /// Selects malloc in place of a `scratch` or a `storage`.
  struct heap {};

  /// @param size From `with_alignment_room`. @pre nothing is held yet.
  TENLAY_KEYED status acquire(heap /*source*/, std::size_t size) noexcept {
    if (size == 0) return {};
    start_ = std::malloc(size);
    size_ = size;
    release_ = free_block;
    if (start_ != nullptr) return {};
    return status(errc::out_of_memory, "cannot allocate this many bytes").got(saturated<std::int64_t>(size));
  }
  TENLAY_KEYED status acquire(scratch lent, std::size_t size) noexcept {
    return borrow(lent.data, lent.size, size).about("scratch");
  }
  TENLAY_KEYED status acquire(storage lent, std::size_t size) noexcept {
    return borrow(lent.data, lent.size, size).about("storage");
  }

  /// Null if nothing is held.
  TENLAY_KEYED std::byte* aligned() const noexcept { return aligned_up(start_, cache_line); }
  TENLAY_KEYED const void* start() const noexcept { return start_; }
  TENLAY_KEYED std::size_t size() const noexcept { return size_; }

 private:
  TENLAY_KEYED status borrow(void* start, std::size_t offered, std::size_t size) noexcept {
    if (offered > PTRDIFF_MAX) return {errc::invalid_argument, "no memory is this large: did its size query fail?"};
    if (size == 0) return {};
    if (offered < size) {
      return status(errc::short_buffer, "too few bytes")
          .expecting(saturated<std::int64_t>(size))
          .got(saturated<std::int64_t>(offered));
    }
    if (start == nullptr) return {errc::null_pointer, "the data pointer is null"};
    start_ = start;
    size_ = size;
    return {};
  }

  TENLAY_KEYED static void free_block(void* start) noexcept { std::free(start); }

  TENLAY_KEYED void release() noexcept {
    if (start_ != nullptr && release_ != nullptr) release_(start_);
  }

  void* start_ = nullptr;
  std::size_t size_ = 0;
  // Called through a pointer, so that a program that never allocates does not link free.
  void (*release_)(void*) noexcept = nullptr;
};

inline namespace TENLAY_ISA_KEY {

/// Lays out the parts of a buffer. Queries and runs use the same layout, so they cannot disagree.
class buffer_layout {
 public:
  /// Adds a part that starts on a cache line, and returns its offset.
  constexpr index_t add(checked bytes) noexcept {
    const index_t offset = end_.value();
    end_ += bytes.rounded_up(cache_line);
    return offset;
  }

  constexpr checked bytes() const noexcept { return end_; }

 private:
  checked end_ = 0;
};

/// What to ask of the caller so that `bytes` fit after aligning to a cache line.
constexpr result<std::size_t> with_alignment_room(checked bytes) noexcept {
  const checked total = bytes + (cache_line - 1);
  if (total.overflowed()) return status(errc::overflow, "the memory that this operator needs overflows size_t");
  return static_cast<std::size_t>(bytes.value() == 0 ? 0 : total.value());
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail
}  // namespace tenlay
