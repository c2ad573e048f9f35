// Where a written file goes, on a system with links, devices and descriptors.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tenlay/core/detail/text_writer.hpp"
#include "tenlay/io/detail/io_failure.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

inline bool same_file(const struct stat& one, const struct stat& other) noexcept {
  return one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

/// Whether both paths lead to one file that exists.
inline bool same_file(const char* path, const char* other_path) noexcept {
  struct stat one {};
  struct stat other {};
  return ::stat(path, &one) == 0 && ::stat(other_path, &other) == 0 && same_file(one, other);
}

/// A file gets a draft beside it, and keeps its permissions and the symbolic links that lead to it. A device, a pipe or
/// a descriptor such as /dev/stdout is written to where it stands.
///
/// Names are relative to the open folder, so neither the draft nor a link can make a legal path too long.
class destination {
 public:
  destination() noexcept = default;
  destination(const destination&) = delete;
  destination& operator=(const destination&) = delete;
  ~destination() {
    if (has_draft_) ::unlinkat(folder_, draft_, 0);
    if (folder_ != AT_FDCWD) ::close(folder_);
  }

  /// The caller closes `file`, unless it stays null.
  status open(const char* path, std::FILE*& file) noexcept {
    struct stat existing {};
    const bool exists = ::stat(path, &existing) == 0;
    if (!exists && (errno != ENOENT || path[0] == '\0')) return io_failure(errno);
    if (exists && !S_ISREG(existing.st_mode)) return adopt(::open(path, O_WRONLY | O_CLOEXEC), file);

    TENLAY_TRY(follow_links(path));
    if (!exists) return open_draft(0666, file);
    if (const int own = own_descriptor(existing); own >= 0) {
      if ((::fcntl(own, F_GETFL) & O_ACCMODE) == O_RDONLY) return io_failure(EBADF);
      static_cast<void>(std::fflush(stdout));
      return adopt(::fcntl(own, F_DUPFD_CLOEXEC, 0), file);
    }
    if (folder_lists_descriptors()) return adopt(::open(path, O_WRONLY | O_APPEND | O_CLOEXEC), file);

    if (::faccessat(folder_, name_, W_OK, AT_EACCESS) != 0) return io_failure(errno);
    TENLAY_TRY(open_draft(0600, file));
    // Only root may give a file away, and some file systems have no permissions.
    [[maybe_unused]] const int given = ::fchown(::fileno(file), existing.st_uid, existing.st_gid);
    ::fchmod(::fileno(file), existing.st_mode & 0777U);
    return {};
  }

  /// Puts the closed draft, if there is one, in the file's place.
  status publish() noexcept {
    if (has_draft_ && ::renameat(folder_, draft_, folder_, name_) != 0) return io_failure(errno);
    has_draft_ = false;
    return {};
  }

 private:
  static constexpr std::size_t longest_path = 4096;
#ifdef O_PATH
  static constexpr int folder_access = O_PATH;  // Needs no right to list it.
#else
  static constexpr int folder_access = O_RDONLY;
#endif

  static status adopt(int descriptor, std::FILE*& file) noexcept {
    if (descriptor < 0) return io_failure(errno);
    file = ::fdopen(descriptor, "wb");
    if (file != nullptr) return {};
    const status failure = io_failure(errno);
    ::close(descriptor);
    return failure;
  }

  /// Ends at a name that is no link, and need not exist, or at a descriptor's.
  status follow_links(const char* path) noexcept {
    char rest[longest_path];
    if ((text_writer(rest, longest_path) << path).length() >= longest_path) return io_failure(ENAMETOOLONG);
    for (int links = 0; links < 64; ++links) {
      TENLAY_TRY(enter_folder_of(rest));
      if (folder_lists_descriptors()) return {};
      const ssize_t length = ::readlinkat(folder_, name_, rest, longest_path - 1);
      if (length < 0) return errno == EINVAL || errno == ENOENT ? status() : io_failure(errno);
      rest[length] = '\0';
    }
    return io_failure(ELOOP);
  }

  status enter_folder_of(char* path) noexcept {
    char* const slash = std::strrchr(path, '/');
    text_writer(name_, longest_path) << (slash == nullptr ? path : slash + 1);
    if (slash == nullptr) return {};
    slash[1] = '\0';
    const int next = ::openat(folder_, path, folder_access | O_DIRECTORY | O_CLOEXEC);
    if (next < 0) return io_failure(errno);
    if (folder_ != AT_FDCWD) ::close(folder_);
    folder_ = next;
    return {};
  }

  /// Those of this process or, on Linux, of any.
  bool folder_lists_descriptors() const noexcept {
    struct stat here {};
    struct stat list {};
    if (::fstatat(folder_, ".", &here, 0) != 0) return false;
    if (::stat("/proc/self/fd", &list) == 0) return here.st_dev == list.st_dev;
    return ::stat("/dev/fd", &list) == 0 && same_file(here, list);
  }

  /// The one that the path names, or a standard stream that goes to the same file. -1 if there is none.
  int own_descriptor(const struct stat& target) const noexcept {
    const int named = folder_lists_descriptors() ? std::atoi(name_) : -1;
    const int candidates[] = {named, STDOUT_FILENO, STDERR_FILENO};
    for (const int descriptor : candidates) {
      struct stat opened {};
      if (descriptor >= 0 && ::fstat(descriptor, &opened) == 0 && same_file(opened, target)) return descriptor;
    }
    return -1;
  }

  status open_draft(mode_t permissions, std::FILE*& file) noexcept {
    for (std::int64_t attempt = 0;; ++attempt) {
      text_writer(draft_, sizeof(draft_)) << "tenlay-" << std::int64_t{::getpid()} << "-" << attempt << ".part";
      const int descriptor = ::openat(folder_, draft_, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
      has_draft_ = descriptor >= 0;
      if (has_draft_ || errno != EEXIST) return adopt(descriptor, file);
    }
  }

  int folder_ = AT_FDCWD;
  char name_[longest_path] = {};
  char draft_[64] = {};
  bool has_draft_ = false;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
