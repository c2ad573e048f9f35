#pragma once

#include <string_view>

#include "tenlay/core/detail/read.hpp"
#include "tenlay/core/status.hpp"

namespace tenlay::detail {

/// Reads bytes in order. After a failure it gives zeros, and `outcome` keeps the first.
class gguf_cursor {
 public:
  TENLAY_KEYED gguf_cursor(const void* data, std::size_t size) noexcept
      : next_(static_cast<const char*>(data)), left_(size) {}

  TENLAY_KEYED const char* next() const noexcept { return next_; }
  TENLAY_KEYED std::size_t left() const noexcept { return left_; }
  TENLAY_KEYED status outcome() const noexcept { return outcome_; }

  TENLAY_KEYED void fail(const status& cause) noexcept {
    if (outcome_.ok()) outcome_ = cause;
    left_ = 0;
  }

  /// @return Where the items start, or null if there are not so many.
  TENLAY_KEYED const char* skip(std::uint64_t count, std::size_t item_bytes = 1) noexcept {
    if (count > left_ / item_bytes) fail({errc::bad_format, "the file is cut short"});
    if (!outcome_.ok()) return nullptr;
    const std::size_t bytes = static_cast<std::size_t>(count) * item_bytes;
    next_ += bytes, left_ -= bytes;
    return next_ - bytes;
  }

  template <class T>
  TENLAY_KEYED T number() noexcept {
    const char* const start = skip(sizeof(T));
    return start == nullptr ? T{} : read<T>(start);
  }

  TENLAY_KEYED std::string_view text() noexcept {
    const auto length = number<std::uint64_t>();
    const char* const start = skip(length);
    return start == nullptr ? std::string_view() : std::string_view(start, static_cast<std::size_t>(length));
  }

 private:
  const char* next_;
  std::size_t left_;
  status outcome_;
};

}  // namespace tenlay::detail
