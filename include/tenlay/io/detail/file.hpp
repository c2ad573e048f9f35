// Files, with failures as statuses.
#pragma once

#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdio>

#include "tenlay/io/detail/io_failure.hpp"

#if defined(__unix__) || defined(__APPLE__)
#include "tenlay/io/detail/posix_destination.hpp"
#else
#include "tenlay/io/detail/plain_destination.hpp"
#endif

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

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

  /// Whether the next read starts at `offset`.
  bool seek(std::int64_t offset) noexcept {
    return offset <= LONG_MAX && std::fseek(file_, static_cast<long>(offset), SEEK_SET) == 0;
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

/// Replaces a file only on `commit`, so a failure leaves what was there.
class output_file {
 public:
  output_file() noexcept = default;
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file() {
    if (file_ != nullptr) static_cast<void>(std::fclose(file_));
  }

  status open(const char* path) noexcept {
    if (path == nullptr) return {errc::null_pointer, "the path is null"};
    return destination_.open(path, file_);
  }

  /// A failure is kept for `failure` and `commit`.
  void write(const void* from, std::size_t count) noexcept {
    if (failure_.ok() && std::fwrite(from, 1, count, file_) != count) failure_ = io_failure(errno);
  }

  status failure() const noexcept { return failure_; }

  status commit() noexcept {
    TENLAY_TRY(failure_);
    const bool closed = std::fclose(file_) == 0;
    file_ = nullptr;
    return closed ? destination_.publish() : io_failure(errno);
  }

 private:
  destination destination_;
  std::FILE* file_ = nullptr;
  status failure_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
