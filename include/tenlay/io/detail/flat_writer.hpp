// Writes FlatBuffers front to back: a table first, and then whatever its references lead to.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "tenlay/core/config.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// Each function takes the place of the reference to point at what it writes. The root's is 0.
class flat_writer {
 public:
  /// Places `step` apart: the fields of a table, or the references in a vector.
  struct places {
    std::int64_t first, step;
    std::int64_t operator[](std::size_t index) const noexcept {
      return first + step * static_cast<std::int64_t>(index);
    }
  };

  explicit flat_writer(std::string_view identifier) : bytes_(std::string(4, '\0') += identifier) {}

  /// Every field gets 8 bytes, of which a narrower one is the first. A reference starts as 0.
  places table(std::int64_t reference, std::initializer_list<std::int64_t> fields) {
    const auto count = static_cast<std::int64_t>(fields.size());
    pad(0, 2);
    const std::int64_t vtable = size();
    put(4 + 2 * count, 2);
    put(4 + 8 * count, 2);
    for (std::int64_t i = 0; i < count; ++i) put(4 + 8 * i, 2);
    start(reference, 8);
    put(size() - vtable, 4);
    const places made{size(), 8};
    for (const std::int64_t value : fields) put(value, 8);
    return made;
  }

  places references(std::int64_t reference, std::size_t count) {
    start(reference, 4);
    put(static_cast<std::int64_t>(count), 4);
    const places made{size(), 4};
    bytes_.append(4 * count, '\0');
    return made;
  }

  template <class Numbers>
  void numbers(std::int64_t reference, const Numbers& values, int bytes_each) {
    start(reference, 8);
    put(static_cast<std::int64_t>(values.size()), 4);
    for (const auto value : values) put(value, bytes_each);
  }

  void string(std::int64_t reference, std::string_view text) {
    numbers(reference, text, 1);
    put(0, 1);
  }

  /// Places a vector of bytes that the caller will write after `bytes()`. Nothing else may follow one.
  /// @return What to write just before its elements.
  std::string trailing(std::int64_t reference, std::int64_t count, std::int64_t alignment) {
    std::string lead(static_cast<std::size_t>((alignment - (size() + 4) % alignment) % alignment), '\0');
    trailing_ += static_cast<std::int64_t>(lead.size());
    link(reference);
    append(lead, count, 4);
    trailing_ += 4 + count;
    return lead;
  }

  const std::string& bytes() const noexcept { return bytes_; }
  std::int64_t size() const noexcept { return static_cast<std::int64_t>(bytes_.size()) + trailing_; }

 private:
  static void append(std::string& to, std::int64_t value, int count) {
    for (int i = 0; i < count; ++i) to += static_cast<char>(static_cast<std::uint64_t>(value) >> (8 * i) & 0xFFU);
  }
  void put(std::int64_t value, int count) { append(bytes_, value, count); }

  void pad(std::int64_t ahead, std::int64_t alignment) {
    while ((size() + ahead) % alignment != 0) put(0, 1);
  }

  void link(std::int64_t reference) {
    std::string distance;
    append(distance, size() - reference, 4);
    bytes_.replace(static_cast<std::size_t>(reference), 4, distance);
  }

  /// What follows the first four bytes is aligned.
  void start(std::int64_t reference, std::int64_t alignment) {
    pad(4, alignment);
    link(reference);
  }

  std::string bytes_;
  std::int64_t trailing_ = 0;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
