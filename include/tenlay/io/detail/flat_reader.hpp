// Reads FlatBuffers that nobody has verified. A runtime carries its own copy of that library, and two would clash.
#pragma once

#include <string>

#include "tenlay/core/dims.hpp"
#include "tenlay/io/detail/byte_source.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr std::int64_t largest_flatbuffer = INT32_MAX;

/// Places count from the buffer's start. One that is absent has a place of 0.
struct flat_table {
  std::int64_t place = 0, vtable = 0, vtable_bytes = 0;
};
struct flat_vector {
  std::int64_t first = 0, count = 0;
};

/// The first failure is kept, and everything after it reads as absent. So a caller checks once, at the end.
class flat_reader {
 public:
  /// @param budget Bytes that the caller may `charge`. References can share a target, so size alone bounds nothing.
  flat_reader(byte_source& source, std::int64_t budget) noexcept
      : source_(source), size_(source.size()), budget_(budget) {}

  bool ok() const noexcept { return failure_.ok(); }
  status failure() const noexcept { return failure_; }
  void fail(const status& cause) noexcept { failure_ = ok() ? cause : failure_; }
  void require(bool holds, const char* otherwise) noexcept {
    if (!holds) fail({errc::bad_format, otherwise});
  }

  /// Whether so much more memory and work may be spent.
  bool charge(std::int64_t bytes) noexcept {
    if (ok() && (budget_ -= bytes) < 0)
      fail({errc::unsupported, "it describes too much, or refers to the same parts too often"});
    return ok();
  }

  /// Leaves out whatever follows the buffer.
  void shorten(std::int64_t size) noexcept { size_ = smaller(size, size_); }

  /// Little-endian.
  template <class Integer>
  Integer at(std::int64_t place) noexcept {
    unsigned char bytes[sizeof(Integer)] = {};
    if (holds(place, sizeof(bytes))) fail(source_.read(place, bytes, sizeof(bytes)));
    std::uint64_t bits = 0;
    for (std::size_t i = sizeof(bytes); ok() && i-- > 0;) bits = bits << 8U | bytes[i];
    return static_cast<Integer>(bits);
  }

  std::string text_at(std::int64_t place, std::int64_t length) {
    if (!holds(place, length) || !charge(length)) return {};
    std::string text(static_cast<std::size_t>(length), '\0');
    fail(source_.read(place, text.data(), text.size()));
    return text;
  }

  flat_table root() noexcept { return table_at(follow(0)); }

  template <class Integer>
  Integer scalar(const flat_table& owner, int id, Integer if_absent = 0) noexcept {
    const std::int64_t place = field(owner, id);
    return place == 0 ? if_absent : at<Integer>(place);
  }

  flat_table table(const flat_table& owner, int id) noexcept { return table_at(target(owner, id)); }
  flat_table table(const flat_vector& list, std::int64_t index) noexcept {
    return table_at(follow(list.first + 4 * index));
  }

  flat_vector vector(const flat_table& owner, int id, std::int64_t element_bytes) noexcept {
    const std::int64_t place = target(owner, id);
    const std::int64_t count = place == 0 ? 0 : at<std::uint32_t>(place);
    return place != 0 && holds(place + 4, count * element_bytes) ? flat_vector{place + 4, count} : flat_vector{};
  }

  std::string string(const flat_table& owner, int id) {
    const flat_vector letters = vector(owner, id, 1);
    if (letters.first != 0) require(at<char>(letters.first + letters.count) == 0, "a string is not terminated");
    return text_at(letters.first, letters.count);
  }

  template <class Integer>
  dims numbers(const flat_vector& list) noexcept {
    if (list.count > max_rank)
      fail(status(errc::unsupported, "a tensor has too many axes").expecting(max_rank).got(list.count));
    dims found;
    for (std::int64_t i = 0; ok() && i < list.count; ++i)
      found.push_back(at<Integer>(list.first + i * std::int64_t{sizeof(Integer)}));
    return found;
  }

  /// Gathers make(index) for each element.
  template <class Make>
  auto each(const flat_vector& list, Make make) {
    std::vector<decltype(make(0))> made;
    if (!charge(list.count * std::int64_t{sizeof(made[0])})) return made;
    made.reserve(static_cast<std::size_t>(list.count));
    for (std::int64_t i = 0; ok() && i < list.count; ++i) made.push_back(make(i));
    return made;
  }

  /// Gathers make(table) for each of a vector of tables.
  template <class Make>
  auto tables(const flat_table& owner, int id, Make make) {
    const flat_vector list = vector(owner, id, 4);
    return each(list, [&](std::int64_t i) { return make(table(list, i)); });
  }

 private:
  bool holds(std::int64_t place, std::int64_t bytes) noexcept {
    require(place >= 0 && bytes <= size_ - place, "it is cut short, or an offset points outside it");
    return ok();
  }

  std::int64_t follow(std::int64_t reference) noexcept {
    const std::int64_t distance = at<std::uint32_t>(reference);
    require(distance != 0, "a reference points to itself");
    return ok() ? reference + distance : 0;
  }

  flat_table table_at(std::int64_t place) noexcept {
    if (place == 0 || !charge(16)) return {};
    const std::int64_t vtable = place - at<std::int32_t>(place);
    const flat_table found{place, vtable, at<std::uint16_t>(vtable)};
    require(found.vtable_bytes >= 4 && found.vtable_bytes % 2 == 0, "a table's list of fields is malformed");
    return holds(vtable, found.vtable_bytes) ? found : flat_table{};
  }

  /// The table's own size is no bound: FlatBuffers' Python builder shares a vtable among tables of different sizes.
  std::int64_t field(const flat_table& owner, std::int64_t id) noexcept {
    if (6 + 2 * id > owner.vtable_bytes) return 0;
    const std::int64_t offset = at<std::uint16_t>(owner.vtable + 4 + 2 * id);
    return ok() && offset != 0 ? owner.place + offset : 0;
  }

  std::int64_t target(const flat_table& owner, int id) noexcept {
    const std::int64_t reference = field(owner, id);
    return reference == 0 ? 0 : follow(reference);
  }

  byte_source& source_;
  std::int64_t size_, budget_;
  status failure_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
