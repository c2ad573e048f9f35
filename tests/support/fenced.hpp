// Memory between two unmapped pages, so that any access outside it faults.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>

namespace testing {

/// Which end touches its fence. The other is as far from one as the page size makes it.
enum class flush { at_end, at_start };

std::shared_ptr<unsigned char> allocate_fenced(std::size_t size, flush side);

class fenced_bytes {
 public:
  static constexpr unsigned char poison = 0xA5;

  explicit fenced_bytes(std::size_t size, flush side = flush::at_end)
      : data_(allocate_fenced(size, side)), size_(size) {
    std::memset(data(), poison, size);
  }

  unsigned char* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

  bool untouched() const { return size_ == 0 || (*data_ == poison && std::memcmp(data(), data() + 1, size_ - 1) == 0); }

  /// As a tenlay::scratch or a tenlay::storage.
  template <class Memory>
  Memory as() const {
    return {data(), size_};
  }

 private:
  std::shared_ptr<unsigned char> data_;
  std::size_t size_;
};

}  // namespace testing
