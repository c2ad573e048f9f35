// The header of a .npy file: a Python dict literal such as {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/dims.hpp"
#include "tenlay/core/dtype.hpp"
#include "tenlay/core/result.hpp"

namespace tenlay::detail {

struct npy_header {
  dtype type = dtype::u8;
  bool swap_bytes = false;
  bool fortran_order = false;
  dims sizes;
};

struct npy_code {
  std::string_view code;
  dtype type;
};

/// NumPy has no bf16.
inline constexpr npy_code npy_codes[] = {
    {"b1", dtype::boolean}, {"i1", dtype::i8},  {"i2", dtype::i16}, {"i4", dtype::i32},  {"i8", dtype::i64},
    {"u1", dtype::u8},      {"u2", dtype::u16}, {"u4", dtype::u32}, {"u8", dtype::u64},  {"f2", dtype::f16},
    {"f4", dtype::f32},     {"f8", dtype::f64}, {"c8", dtype::c64}, {"c16", dtype::c128}};

/// As in NumPy, these are the reading machine's.
inline constexpr dtype npy_long = sizeof(long) == 8 ? dtype::i64 : dtype::i32;
inline constexpr dtype npy_ulong = sizeof(long) == 8 ? dtype::u64 : dtype::u32;
inline constexpr dtype npy_intp = sizeof(void*) == 8 ? dtype::i64 : dtype::i32;
inline constexpr dtype npy_uintp = sizeof(void*) == 8 ? dtype::u64 : dtype::u32;

/// The type letters and names that NumPy reads, and never writes.
inline constexpr npy_code npy_aliases[] = {
    {"?", dtype::boolean},    {"bool", dtype::boolean}, {"bool_", dtype::boolean},
    {"b", dtype::i8},         {"int8", dtype::i8},      {"byte", dtype::i8},
    {"B", dtype::u8},         {"uint8", dtype::u8},     {"ubyte", dtype::u8},
    {"h", dtype::i16},        {"int16", dtype::i16},    {"short", dtype::i16},
    {"H", dtype::u16},        {"uint16", dtype::u16},   {"ushort", dtype::u16},
    {"i", dtype::i32},        {"int32", dtype::i32},    {"intc", dtype::i32},
    {"I", dtype::u32},        {"uint32", dtype::u32},   {"uintc", dtype::u32},
    {"q", dtype::i64},        {"int64", dtype::i64},    {"longlong", dtype::i64},
    {"Q", dtype::u64},        {"uint64", dtype::u64},   {"ulonglong", dtype::u64},
    {"e", dtype::f16},        {"float16", dtype::f16},  {"half", dtype::f16},
    {"f", dtype::f32},        {"float32", dtype::f32},  {"single", dtype::f32},
    {"d", dtype::f64},        {"float64", dtype::f64},  {"double", dtype::f64},
    {"float", dtype::f64},    {"F", dtype::c64},        {"complex64", dtype::c64},
    {"csingle", dtype::c64},  {"D", dtype::c128},       {"complex128", dtype::c128},
    {"cdouble", dtype::c128}, {"complex", dtype::c128}, {"l", npy_long},
    {"long", npy_long},       {"L", npy_ulong},         {"ulong", npy_ulong},
    {"p", npy_intp},          {"n", npy_intp},          {"intp", npy_intp},
    {"int", npy_intp},        {"int_", npy_intp},       {"P", npy_uintp},
    {"N", npy_uintp},         {"uintp", npy_uintp},     {"uint", npy_uintp}};

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr char native_byte_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';

inline namespace TENLAY_ISA_KEY {

constexpr dims npy_order(int rank, bool fortran_order) noexcept {
  dims order;
  for (int i = 0; i < rank; ++i) order.push_back(fortran_order ? rank - 1 - i : i);
  return order;
}

class npy_header_parser {
 public:
  constexpr explicit npy_header_parser(std::string_view text) noexcept : rest_(text) {}

  constexpr result<npy_header> parse() noexcept {
    if (!take("{")) return malformed;
    bool has_type = false;
    bool has_order = false;
    bool has_shape = false;
    while (!take("}")) {
      const std::string_view key = take_string();
      if (!take(":")) return malformed;
      if (key == "descr") {
        TENLAY_TRY(parse_type());
        has_type = true;
      } else if (key == "fortran_order") {
        header_.fortran_order = take("True");
        if (!header_.fortran_order && !take("False")) return malformed;
        has_order = true;
      } else if (key == "shape") {
        TENLAY_TRY(parse_shape());
        has_shape = true;
      } else {
        return status(errc::bad_format, "the .npy header has a key other than descr, fortran_order and shape");
      }
      if (!take(",") && !next_is('}')) return malformed;
    }
    skip_space();
    if (!rest_.empty()) return malformed;
    if (has_type && has_order && has_shape) return header_;
    return status(errc::bad_format, "the .npy header lacks descr, fortran_order or shape");
  }

 private:
  static constexpr status malformed{errc::bad_format, "the .npy header is not the Python dict that NumPy writes"};

  constexpr void skip_space() noexcept {
    while (!rest_.empty() && (rest_[0] == ' ' || (rest_[0] >= '\t' && rest_[0] <= '\r'))) rest_.remove_prefix(1);
  }

  constexpr bool next_is(char letter) noexcept {
    skip_space();
    return !rest_.empty() && rest_[0] == letter;
  }

  constexpr bool take(std::string_view token) noexcept {
    skip_space();
    if (rest_.size() < token.size() || std::string_view(rest_.data(), token.size()) != token) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  /// Empty if there is none.
  constexpr std::string_view take_string() noexcept {
    if (!next_is('\'') && !next_is('"')) return {};
    const std::size_t end = rest_.find(rest_[0], 1);
    if (end == std::string_view::npos) return {};
    const std::string_view text(rest_.data() + 1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  /// Null if the table lacks it.
  template <std::size_t Count>
  static constexpr const npy_code* find_code(const npy_code (&table)[Count], std::string_view code) noexcept {
    for (const npy_code& known : table) {
      if (known.code == code) return &known;
    }
    return nullptr;
  }

  constexpr status parse_type() noexcept {
    if (next_is('[')) return {errc::unsupported, "the .npy file holds a structured array, not plain numbers"};
    std::string_view code = take_string();
    if (code.empty()) return malformed;
    const char order = code[0];
    if (order == '<' || order == '>' || order == '|' || order == '=') code.remove_prefix(1);
    header_.swap_bytes = (order == '<' || order == '>') && order != native_byte_order;
    const npy_code* known = find_code(npy_codes, code);
    if (known == nullptr) known = find_code(npy_aliases, code);
    if (known != nullptr) {
      header_.type = known->type;
      return {};
    }
    if (!code.empty() && code[0] == 'O') return {errc::unsupported, "the .npy file holds pickled Python objects"};
    return {errc::unsupported, "the .npy file holds text, dates, raw bytes or long doubles, which have no dtype here"};
  }

  constexpr status parse_shape() noexcept {
    if (!take("(")) return malformed;
    header_.sizes = {};
    while (!take(")")) {
      if (next_is('-')) return {errc::bad_format, "the .npy header has a negative size"};
      std::int64_t size = -1;
      for (; !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; rest_.remove_prefix(1)) {
        if (size > (INT64_MAX - 9) / 10) return {errc::overflow, "a size in the .npy header overflows"};
        size = larger<std::int64_t>(size, 0) * 10 + (rest_[0] - '0');
      }
      take("L");  // Python 2 wrote its long integers so.
      if (size < 0 || (!take(",") && !next_is(')'))) return malformed;
      header_.sizes.push_back(size);
    }
    return {};
  }

  std::string_view rest_;
  npy_header header_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
