#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/core/memory.hpp"
#include "tenlay/io/detail/file.hpp"
#include "tenlay/io/detail/npy_header.hpp"
#include "tenlay/layout/any_tensor.hpp"

namespace tenlay {

namespace detail {
inline namespace TENLAY_ISA_KEY {

inline result<npy_header> read_npy_header(input_file& file) noexcept {
  constexpr status truncated{errc::bad_format, "the file ends inside its .npy header"};
  constexpr std::size_t longest_header = 65536;

  char start[8] = {};
  const std::size_t got = file.read(start, sizeof(start));
  if (got == 0) return status(errc::bad_format, "the file is empty");
  if (start[0] == 'P' && start[1] == 'K') return status(errc::bad_format, "this is a .npz archive: unzip it first");
  if (std::memcmp(start, npy_magic.data(), smaller(got, npy_magic.size())) != 0) {
    return status(errc::bad_format, "not a .npy file: it does not start with \\x93NUMPY");
  }
  if (got < sizeof(start)) return truncated;
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3) return status(errc::unsupported, "the .npy version is not 1, 2 or 3").got(version);

  unsigned char digits[4] = {};
  const std::size_t digit_count = version == 1 ? 2 : 4;
  if (file.read(digits, digit_count) != digit_count) return truncated;
  std::size_t length = 0;
  for (int i = 3; i >= 0; --i) length = length << 8U | digits[i];
  if (length > longest_header) {
    return status(errc::unsupported, "the .npy header is too long")
        .expecting(longest_header)
        .got(saturated<std::int64_t>(length));
  }

  buffer text;
  TENLAY_TRY(text.acquire(buffer::heap{}, length + cache_line));
  if (file.read(text.aligned(), length) != length) return truncated;
  return npy_header_parser({bytes_as<const char>(text.aligned()), length}).parse();
}

inline void swap_byte_order(std::byte* data, index_t bytes, dtype type) noexcept {
  const index_t width = type == dtype::c64 || type == dtype::c128 ? size_of(type) / 2 : size_of(type);
  for (std::byte* number = data; number != data + bytes; number += width) {
    for (index_t i = 0; i < width / 2; ++i) {
      const std::byte first = number[i];
      number[i] = number[width - 1 - i];
      number[width - 1 - i] = first;
    }
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Reads the first array of a .npy file of version 1 to 3, in either byte order. Fortran order becomes the reversed
/// dim order.
///
/// The header's sizes are checked against the file's length before anything is allocated for them.
/// @return `errc::io_error`, `bad_format`, or `unsupported` for objects, text and structured arrays.
inline result<any_tensor> read_npy(const char* path) noexcept {
  detail::input_file file;
  TENLAY_TRY(file.open(path));
  const result<detail::npy_header> header = detail::read_npy_header(file);
  TENLAY_TRY(file.failure());
  TENLAY_TRY(header.status());
  TENLAY_TRY(any_tensor::storage_bytes(header->type, header->sizes).status().about("shape"));

  index_t bytes = size_of(header->type);
  for (const std::int64_t size : header->sizes) bytes *= static_cast<index_t>(size);
  const status truncated = status(errc::bad_format, "the file holds fewer bytes than its shape needs").expecting(bytes);
  if (const std::int64_t left = file.bytes_left(); left < bytes) return truncated.got(left);

  result<any_tensor> array =
      any_tensor::create(header->type, header->sizes, detail::npy_order(header->sizes.size(), header->fortran_order));
  TENLAY_TRY(array.status());
  auto* const data = static_cast<std::byte*>(array->view().data());
  const auto got = static_cast<index_t>(file.read(data, static_cast<std::size_t>(bytes)));
  TENLAY_TRY(file.failure());
  if (got < bytes) return truncated.got(got);
  if (header->swap_bytes) detail::swap_byte_order(data, bytes, header->type);
  return array;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
