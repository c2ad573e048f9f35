// A value of a GGUF file's metadata.
#pragma once

#include <vector>

#include "tenlay/core/detail/heap_guard.hpp"
#include "tenlay/core/result.hpp"
#include "tenlay/io/detail/gguf_cursor.hpp"

namespace tenlay {

/// With the format's own numbers.
enum class gguf_value_type : std::uint32_t { u8, i8, u16, i16, u32, i32, f32, boolean, text, array, u64, i64, f64 };

/// It points into the file's bytes. A call for another type fails with `errc::dtype_mismatch`.
struct gguf_value {
  gguf_value_type type;
  std::string_view bytes;  ///< As they are stored.

  /// Of any integer type, or a boolean.
  TENLAY_KEYED result<std::int64_t> as_integer() const noexcept {
    detail::gguf_cursor in(bytes.data(), bytes.size());
    switch (type) {
      case gguf_value_type::boolean:
      case gguf_value_type::u8: return std::int64_t{in.number<std::uint8_t>()};
      case gguf_value_type::i8: return std::int64_t{in.number<std::int8_t>()};
      case gguf_value_type::u16: return std::int64_t{in.number<std::uint16_t>()};
      case gguf_value_type::i16: return std::int64_t{in.number<std::int16_t>()};
      case gguf_value_type::u32: return std::int64_t{in.number<std::uint32_t>()};
      case gguf_value_type::i32: return std::int64_t{in.number<std::int32_t>()};
      case gguf_value_type::i64: return in.number<std::int64_t>();
      case gguf_value_type::u64:
        if (const auto value = in.number<std::int64_t>(); value >= 0) return value;
        return status(errc::overflow, "is past the largest int64");
      default: return status(errc::dtype_mismatch, "is no integer");
    }
  }

  /// Of any number.
  TENLAY_KEYED result<double> as_real() const noexcept {
    detail::gguf_cursor in(bytes.data(), bytes.size());
    if (type == gguf_value_type::f32) return static_cast<double>(in.number<float>());
    if (type == gguf_value_type::f64) return in.number<double>();
    if (const result<std::int64_t> whole = as_integer(); whole.ok()) return static_cast<double>(*whole);
    return status(errc::dtype_mismatch, "is no number");
  }

  TENLAY_KEYED result<std::string_view> as_text() const noexcept {
    if (type != gguf_value_type::text) return status(errc::dtype_mismatch, "is no text");
    return detail::gguf_cursor(bytes.data(), bytes.size()).text();
  }

  TENLAY_KEYED inline result<std::vector<gguf_value>> as_array() const noexcept;
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

inline gguf_value read_gguf_value(gguf_cursor& in, gguf_value_type type, int depth = 0) noexcept {
  constexpr std::uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};
  constexpr int most_depth = 8;
  const char* const start = in.next();
  const bool is_array = type == gguf_value_type::array;
  const gguf_value_type item = is_array ? in.number<gguf_value_type>() : type;
  const std::uint64_t count = is_array ? in.number<std::uint64_t>() : 1;
  if (item > gguf_value_type::f64) {
    in.fail(
        status(errc::bad_format, "a value has an unknown type").about("metadata").got(static_cast<std::int64_t>(item)));
  } else if (depth > most_depth) {
    in.fail(status(errc::unsupported, "its arrays are nested too deep").about("metadata"));
  } else if (const std::size_t size = sizes[static_cast<std::size_t>(item)]; size > 0) {
    in.skip(count, size);
  } else {
    for (std::uint64_t i = 0; i < count && in.outcome().ok(); ++i)
      item == gguf_value_type::text ? void(in.text()) : void(read_gguf_value(in, item, depth + 1));
  }
  return {type, {start, static_cast<std::size_t>(in.next() - start)}};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline result<std::vector<gguf_value>> gguf_value::as_array() const noexcept {
  if (type != gguf_value_type::array) return status(errc::dtype_mismatch, "is no array");
  return detail::guarding_heap([&]() -> result<std::vector<gguf_value>> {
    detail::gguf_cursor in(bytes.data(), bytes.size());
    const auto item = in.number<gguf_value_type>();
    std::vector<gguf_value> all;
    for (auto left = in.number<std::uint64_t>(); left > 0 && in.outcome().ok(); --left)
      all.push_back(detail::read_gguf_value(in, item));
    TENLAY_TRY(in.outcome());
    return all;
  });
}

}  // namespace tenlay
