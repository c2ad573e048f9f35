// Files, with failures as statuses.
#pragma once

#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#if defined(__unix__) || defined(__APPLE__)
#include <sys/stat.h>
#endif

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

// As <windows.h> declares it, which would bring its macros into the user's file.
extern "C" __declspec(dllimport) int __stdcall MoveFileExA(const char*, const char*, unsigned long);
#endif

#include "tenlay/core/detail/text_writer.hpp"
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
    case EFBIG: return {errc::io_error, "the file would pass a size limit"};
    case ENOMEM: return {errc::out_of_memory, "no memory to open the file"};
    case ENOSPC: return {errc::io_error, "the disk is full"};
    default: return status(errc::io_error, "the system reported this errno").got(error);
  }
}

#ifdef _WIN32

/// Fails with EEXIST if there is such a file. msvcrt's fopen has no "x".
inline std::FILE* create_new_file(const char* path) noexcept {
  const int descriptor = ::_open(path, _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
  if (descriptor < 0) return nullptr;
  std::FILE* const file = ::_fdopen(descriptor, "wb");
  if (file != nullptr) return file;
  ::_close(descriptor);
  static_cast<void>(std::remove(path));
  errno = EMFILE;
  return nullptr;
}

/// There, rename does not replace a file.
inline status replace_file(const char* from, const char* to) noexcept {
  constexpr unsigned long replace_existing = 1;
  if (::MoveFileExA(from, to, replace_existing) != 0) return {};
  return {errc::io_error, "cannot replace it: it may be open, read-only or a folder"};
}

#else

/// Fails with EEXIST if there is such a file.
inline std::FILE* create_new_file(const char* path) noexcept { return std::fopen(path, "wbx"); }

inline status replace_file(const char* from, const char* to) noexcept {
  return std::rename(from, to) == 0 ? status() : io_failure(errno);
}

#endif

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

/// Writes beside the target, and takes its place only on `commit`. So a failure leaves what was there.
class output_file {
 public:
  output_file() noexcept = default;
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file() {
    if (file_ != nullptr) static_cast<void>(std::fclose(file_));
    if (has_draft_) static_cast<void>(std::remove(draft_));
  }

  status open(const char* path) noexcept {
    if (path == nullptr) return {errc::null_pointer, "the path is null"};
    if ((text_writer(target_, longest_path) << path).length() >= longest_path)
      return {errc::io_error, "the path is too long"};
#if defined(__unix__) || defined(__APPLE__)
    // A device or a pipe is written to, never replaced. A file keeps its permissions and the links that lead to it.
    struct stat existing {};
    if (::stat(path, &existing) == 0) {
      file_ = std::fopen(path, S_ISREG(existing.st_mode) ? "r+b" : "wb");
      if (file_ == nullptr) return io_failure(errno);
      if (!S_ISREG(existing.st_mode)) return {};
      static_cast<void>(std::fclose(file_));
      file_ = nullptr;
      if (::realpath(path, target_) == nullptr) return io_failure(errno);
      TENLAY_TRY(open_draft());
      return ::chmod(draft_, existing.st_mode & 0777U) == 0 ? status() : io_failure(errno);
    }
#endif
    return open_draft();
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
    if (!closed) return io_failure(errno);
    if (has_draft_) TENLAY_TRY(replace_file(draft_, target_));
    has_draft_ = false;
    return {};
  }

 private:
  static constexpr std::size_t longest_path = 4096;

  status open_draft() noexcept {
    for (std::int64_t attempt = 0; attempt < 1000; ++attempt) {
      text_writer(draft_, sizeof(draft_)) << target_ << ".part" << attempt;
      file_ = create_new_file(draft_);
      has_draft_ = file_ != nullptr;
      if (has_draft_ || errno != EEXIST) break;
    }
    return has_draft_ ? status() : io_failure(errno);
  }

  char target_[longest_path] = {};
  char draft_[longest_path + 16] = {};
  std::FILE* file_ = nullptr;
  bool has_draft_ = false;
  status failure_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
