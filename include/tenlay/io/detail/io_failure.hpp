#pragma once

#include <cerrno>

#include "tenlay/core/status.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// A status holds only static text, so the common causes are spelled out here.
constexpr status io_failure(int error) noexcept {
  switch (error) {
    case ENOENT: return {errc::io_error, "no such file or folder"};
    case EPERM:
    case EACCES: return {errc::io_error, "permission denied"};
    case EROFS: return {errc::io_error, "the disk is read-only"};
    case EISDIR: return {errc::io_error, "this is a folder, not a file"};
    case ENOTDIR: return {errc::io_error, "a part of the path is not a folder"};
    case ENAMETOOLONG: return {errc::io_error, "the path, or a name in it, is too long"};
    case ELOOP: return {errc::io_error, "its symbolic links form a loop"};
    case EBADF: return {errc::io_error, "it is not open for this use"};
    case EPIPE: return {errc::io_error, "nothing reads the pipe any more"};
    case EFBIG: return {errc::io_error, "the file would pass a size limit"};
    case ENOMEM: return {errc::out_of_memory, "no memory to open the file"};
    case ENOSPC: return {errc::io_error, "the disk is full"};
#ifdef EDQUOT
    case EDQUOT: return {errc::io_error, "the disk quota is used up"};
#endif
    default: return status(errc::io_error, "the system reported this errno").got(error);
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
