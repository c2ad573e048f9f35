#pragma once

#include <sys/mman.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>

namespace support {

/// A file's bytes, which are read only as they are used.
class mapped_file {
 public:
  explicit mapped_file(const std::string& path) {
    std::error_code failure;
    size_ = static_cast<std::size_t>(std::filesystem::file_size(path, failure));
    if (failure) throw std::runtime_error(path + ": " + failure.message());
    if (size_ == 0) return;
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
    data_ = file ? mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0) : MAP_FAILED;
    if (data_ == MAP_FAILED) throw std::runtime_error(path + ": " + std::strerror(errno));
  }
  mapped_file(const mapped_file&) = delete;
  mapped_file& operator=(const mapped_file&) = delete;
  ~mapped_file() {
    if (size_ > 0) munmap(data_, size_);
  }

  const void* data() const noexcept { return data_; }
  std::size_t size() const noexcept { return size_; }

 private:
  void* data_ = nullptr;
  std::size_t size_;
};

}  // namespace support
