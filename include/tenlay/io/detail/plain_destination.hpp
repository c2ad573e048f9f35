// Where a written file goes, on Windows and on a system that has only the C library.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string_view>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

// As <windows.h> declares them, which would bring its macros into the user's file.
extern "C" {
__declspec(dllimport) int __stdcall MoveFileExA(const char*, const char*, unsigned long);
__declspec(dllimport) unsigned long __stdcall GetFileAttributesA(const char*);
__declspec(dllimport) unsigned long __stdcall GetFinalPathNameByHandleA(void*, char*, unsigned long, unsigned long);
}
#endif

#include "tenlay/core/detail/text_writer.hpp"
#include "tenlay/io/detail/io_failure.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr std::size_t longest_path = 4096;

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

inline bool is_link(const char* path) noexcept {
  constexpr unsigned long absent = 0xFFFFFFFF;
  constexpr unsigned long reparse_point = 0x400;
  const unsigned long attributes = ::GetFileAttributesA(path);
  return attributes != absent && (attributes & reparse_point) != 0;
}

/// The one spelling of a file's path, with no link in it. False if there is no such file.
inline bool find_real_path(const char* path, char (&real)[longest_path]) noexcept {
  const int descriptor = ::_open(path, _O_RDONLY | _O_BINARY);
  if (descriptor < 0) return false;
  void* const handle = reinterpret_cast<void*>(::_get_osfhandle(descriptor));
  const unsigned long length = ::GetFinalPathNameByHandleA(handle, real, longest_path, 0);
  ::_close(descriptor);
  return length > 0 && length < longest_path;
}

#else

/// Fails with EEXIST if there is such a file.
inline std::FILE* create_new_file(const char* path) noexcept { return std::fopen(path, "wbx"); }

inline status replace_file(const char* from, const char* to) noexcept {
  return std::rename(from, to) == 0 ? status() : io_failure(errno);
}

inline bool is_link(const char* /*path*/) noexcept { return false; }

inline bool find_real_path(const char* path, char (&real)[longest_path]) noexcept {
  return (text_writer(real, longest_path) << path).length() < longest_path;
}

#endif

/// Whether both paths lead to one file.
inline bool same_file(const char* path, const char* other_path) noexcept {
  char one[longest_path];
  char other[longest_path];
  return find_real_path(path, one) && find_real_path(other_path, other) && std::strcmp(one, other) == 0;
}

/// A file gets a draft beside it, and keeps the symbolic links that lead to it.
class destination {
 public:
  destination() noexcept = default;
  destination(const destination&) = delete;
  destination& operator=(const destination&) = delete;
  ~destination() {
    if (has_draft_) static_cast<void>(std::remove(draft_));
  }

  /// The caller closes `file`, unless it stays null.
  status open(const char* path, std::FILE*& file) noexcept {
    if ((text_writer(target_, longest_path) << path).length() >= longest_path) return io_failure(ENAMETOOLONG);
    if (is_link(path) && !find_real_path(path, target_)) {
      file = std::fopen(path, "wb");  // It leads to no file yet, so there is none to keep.
      return file == nullptr ? io_failure(errno) : status();
    }
    const std::string_view folder(target_, std::string_view(target_).find_last_of("/\\:") + 1);
    for (std::int64_t attempt = 0;; ++attempt) {
      text_writer(draft_, sizeof(draft_)) << folder << "tenlay-" << attempt << ".part";
      file = create_new_file(draft_);
      has_draft_ = file != nullptr;
      if (has_draft_) return {};
      if (errno != EEXIST) return io_failure(errno);
    }
  }

  /// Puts the closed draft, if there is one, in the file's place.
  status publish() noexcept {
    if (has_draft_) TENLAY_TRY(replace_file(draft_, target_));
    has_draft_ = false;
    return {};
  }

 private:
  char target_[longest_path] = {};
  char draft_[longest_path + 32] = {};
  bool has_draft_ = false;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
