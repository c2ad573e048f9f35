// Packed layers, kept between the calls of a kernel that has no state of its own.
#pragma once

#include <executorch/runtime/core/exec_aten/exec_aten.h>

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace support {

/// All that a layer is made from, as one call finds it.
class layer_source {
 public:
  explicit layer_source(std::vector<std::int64_t> settings) : key_(std::move(settings)) {}

  /// @param tensor Null for one that is missing.
  void add(const executorch::aten::Tensor* tensor) {
    key_.push_back(tensor == nullptr ? -1 : tensor->dim());
    if (tensor == nullptr) return;
    key_.push_back(static_cast<std::int64_t>(tensor->scalar_type()));
    key_.push_back(reinterpret_cast<std::intptr_t>(tensor->const_data_ptr()));
    key_.insert(key_.end(), tensor->sizes().begin(), tensor->sizes().end());
    key_.insert(key_.end(), tensor->dim_order().begin(), tensor->dim_order().end());
    contents_.emplace_back(tensor->const_data_ptr<char>(), tensor->nbytes());
  }

  /// The settings, and each tensor's form and address.
  const std::vector<std::int64_t>& key() const { return key_; }
  const std::vector<std::string_view>& contents() const { return contents_; }

 private:
  std::vector<std::int64_t> key_;
  std::vector<std::string_view> contents_;
};

/// ExecuTorch never tells a kernel that a program was unloaded, and other weights may then take the same address. So a
/// layer is used again only if every byte that it was made from is still the same. Threads may share the cache.
template <class Layer>
class layer_cache {
 public:
  using shared_layer = std::shared_ptr<const Layer>;

  /// Past `most_bytes`, it drops the layers that have been idle the longest.
  explicit layer_cache(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  /// Null if there is none.
  shared_layer find(const layer_source& source) {
    const std::shared_ptr<const entry> found = touch(source.key());
    const bool is_current =
        found && std::equal(found->contents.begin(), found->contents.end(), source.contents().begin());
    return is_current ? shared_layer(found, &found->layer) : nullptr;
  }

  /// @param layer_bytes What the layer itself holds.
  shared_layer keep(const layer_source& source, Layer layer, std::size_t layer_bytes) {
    constexpr std::size_t bookkeeping = 1024;
    std::size_t bytes = sizeof(entry) + bookkeeping + layer_bytes;
    for (const std::string_view part : source.contents()) bytes += part.size();
    const auto made = std::make_shared<const entry>(
        entry{source.key(), {source.contents().begin(), source.contents().end()}, std::move(layer), bytes});

    const std::lock_guard lock(mutex_);
    if (const auto old = places_.find(made->key); old != places_.end()) drop(old->second);
    while (!by_use_.empty() && held_bytes_ + bytes > most_bytes_) drop(by_use_.begin());
    places_[made->key] = by_use_.insert(by_use_.end(), made);
    held_bytes_ += bytes;
    ++times_kept_;
    return {made, &made->layer};
  }

  std::int64_t times_kept() const {
    const std::lock_guard lock(mutex_);
    return times_kept_;
  }

 private:
  struct entry {
    std::vector<std::int64_t> key;
    std::vector<std::string> contents;
    Layer layer;
    std::size_t bytes;
  };
  using queue = std::list<std::shared_ptr<const entry>>;

  std::shared_ptr<const entry> touch(const std::vector<std::int64_t>& key) {
    const std::lock_guard lock(mutex_);
    const auto found = places_.find(key);
    if (found == places_.end()) return nullptr;
    by_use_.splice(by_use_.end(), by_use_, found->second);
    return *found->second;
  }

  /// A run that is under way still holds its layer.
  void drop(typename queue::iterator place) {
    held_bytes_ -= (*place)->bytes;
    places_.erase((*place)->key);
    by_use_.erase(place);
  }

  mutable std::mutex mutex_;
  queue by_use_;  // The latest is last.
  std::map<std::vector<std::int64_t>, typename queue::iterator> places_;
  std::size_t most_bytes_;
  std::size_t held_bytes_ = 0;
  std::int64_t times_kept_ = 0;
};

}  // namespace support
