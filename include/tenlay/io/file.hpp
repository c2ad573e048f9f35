// Files, with failures as statuses.
#pragma once

#include <cerrno>
#include <cstdint>
#include <cstdio>

#include "tenlay/core/status.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// A status holds only static text, so the common causes are spelled out here.
constexpr status io_failure(int error) noexcept {
  switch (error) {
    case ENOENT: return {errc::io_error, "no such file or folder"};
    case EACCES: return {errc::io_error, "permission denied"};
    case EISDIR: return {errc::io_error, "this is a folder, not a file"};
    case ENOTDIR: return {errc::io_error, "a part of the path is not a folder"};
    case ENOSPC: return {errc::io_error, "the disk is full"};
    default: return status(errc::io_error, "the system reported this errno").got(error);
  }
}

class input_file {
 public:
  input_file() noexcept = default;
  input_file(const input_file&) = delete;
  input_file& operator=(const input_file&) = delete;
  ~input_file() {
    if (file_ != nullptr) static_cast<void>(std::fclose(file_));
  }

  status open(const char* path) noexcept {
    if (path == nullptr) return {errc::null_pointer, "the path is null"};
    file_ = std::fopen(path, "rb");
    return file_ == nullptr ? io_failure(errno) : status();
  }

  /// @return How many bytes were read. After a short read, `failure` tells an error from the end of the file.
  std::size_t read(void* to, std::size_t count) noexcept {
    const std::size_t got = std::fread(to, 1, count, file_);
    if (std::ferror(file_) != 0 && failure_.ok()) failure_ = io_failure(errno);
    return got;
  }

  /// INT64_MAX if that cannot be known, as for a pipe.
  std::int64_t bytes_left() noexcept {
    const long here = std::ftell(file_);
    if (here < 0 || std::fseek(file_, 0, SEEK_END) != 0) return INT64_MAX;
    const long end = std::ftell(file_);
    if (std::fseek(file_, here, SEEK_SET) != 0) failure_ = io_failure(errno);
    return end < 0 ? INT64_MAX : end - here;
  }

  status failure() const noexcept { return failure_; }

 private:
  std::FILE* file_ = nullptr;
  status failure_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
