// Random access to bytes in memory or in a file, so that one parser serves both.
#pragma once

#include <cstring>
#include <vector>

#include "tenlay/core/detail/arithmetic.hpp"
#include "tenlay/io/detail/file.hpp"
#include "tenlay/layout/any_tensor.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

class byte_source {
 public:
  status open(const void* data, std::size_t size) noexcept {
    data_ = static_cast<const char*>(data);
    size_ = saturated<std::int64_t>(size);
    return data == nullptr && size > 0 ? status(errc::null_pointer, "the data pointer is null") : status();
  }

  status open(const char* path) {
    TENLAY_TRY(file_.open(path));
    size_ = file_.bytes_left();
    char first = 0;
    file_.read(&first, 1);  // A folder fails only now.
    TENLAY_TRY(file_.failure());
    if (size_ == INT64_MAX) return {errc::io_error, "this file cannot be read out of order, as a pipe cannot"};
    pages_.resize(16);
    return {};
  }

  std::int64_t size() const noexcept { return size_; }

  /// @pre the bytes lie within `size`.
  status read(std::int64_t offset, void* to, std::size_t count) noexcept {
    if (count == 0) return {};
    if (pages_.empty()) return std::memcpy(to, data_ + offset, count), status();
    const auto within = static_cast<std::size_t>(offset % page_bytes);
    if (within + count > page_bytes) return read_file(offset, to, count);

    const std::int64_t start = offset - offset % page_bytes;
    page& kept = pages_[static_cast<std::size_t>(start / page_bytes) % pages_.size()];
    if (kept.start != start) {
      kept.start = -1;
      TENLAY_TRY(
          read_file(start, kept.bytes, static_cast<std::size_t>(smaller<std::int64_t>(size_ - start, page_bytes))));
      kept.start = start;
    }
    std::memcpy(to, kept.bytes + within, count);
    return {};
  }

  /// All the bytes, in memory of their own.
  result<any_tensor> read_all() noexcept {
    result<any_tensor> bytes = any_tensor::create(dtype::u8, {size_}, {0});
    TENLAY_TRY(bytes.status());
    TENLAY_TRY(read(0, bytes->view().data(), static_cast<std::size_t>(size_)));
    return bytes;
  }

 private:
  static constexpr int page_bytes = 4096;
  struct page {
    std::int64_t start = -1;
    char bytes[page_bytes] = {};
  };

  status read_file(std::int64_t offset, void* to, std::size_t count) noexcept {
    if (file_.seek(offset) && file_.read(to, count) == count) return {};
    TENLAY_TRY(file_.failure());
    return {errc::io_error, "the file changed while it was read"};
  }

  const char* data_ = nullptr;
  std::int64_t size_ = 0;
  input_file file_;
  std::vector<page> pages_;  // Of a file, the ones read lately.
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
