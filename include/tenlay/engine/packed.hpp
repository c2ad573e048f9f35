// Where a layer's packed weights lie, and the label that lets them be saved and mapped again.
#pragma once

#include <string_view>

#include "tenlay/core/detail/checksum.hpp"
#include "tenlay/core/detail/unaligned.hpp"
#include "tenlay/engine/checks.hpp"

namespace tenlay::detail {

/// Raise it with any change to the bytes that a kernel's name stands for.
inline constexpr std::uint32_t packing_revision = 7;

inline constexpr status foreign_weights{errc::bad_format,
                                        "packed for another CPU or another kind of layer: repack the weights"};
inline constexpr status damaged_weights{errc::bad_format, "cut short, or damaged: repack the weights"};

/// What the bytes after the label were packed from.
struct packed_layer {
  std::int64_t outputs, inputs, groups;
  float_range clamp;
  std::int64_t variant = 0;  // For the layer to define.
};

/// The first bytes of packed weights, in this CPU's byte order.
struct packed_label {
  char magic[8];
  std::uint32_t revision, library;
  char kernel[64];
  packed_layer layer;
  std::uint64_t checksum;  // Of the label up to here, and of all that follows it.
};
inline constexpr index_t packed_label_bytes = 128;
static_assert(sizeof(packed_label) == packed_label_bytes);

inline namespace TENLAY_ISA_KEY {

constexpr packed_label label_for(std::string_view kernel, const packed_layer& layer) noexcept {
  constexpr std::uint32_t library = TENLAY_VERSION_MAJOR * 10000 + TENLAY_VERSION_MINOR * 100 + TENLAY_VERSION_PATCH;
  packed_label label{{'T', 'E', 'N', 'L', 'A', 'Y', 'P', 'K'}, packing_revision, library, {}, layer, 0};
  for (std::size_t i = 0; i < kernel.size(); ++i) label.kernel[i] = kernel[i];
  return label;
}

inline std::uint64_t checksum_of(packed_weights labelled) noexcept {
  const auto* const bytes = static_cast<const std::byte*>(labelled.data);
  return checksum(bytes + sizeof(packed_label), labelled.size - sizeof(packed_label),
                  checksum(bytes, offsetof(packed_label, checksum)));
}

/// @pre they passed `read_label`.
inline bool is_for_kernel(packed_weights saved, std::string_view kernel) noexcept {
  const auto found = read<packed_label>(saved.data);
  return std::memcmp(found.kernel, label_for(kernel, {}).kernel, sizeof(found.kernel)) == 0;
}

/// Checks that this version wrote the label. `packed_memory::map` checks the rest.
inline result<packed_layer> read_label(packed_weights saved) noexcept {
  constexpr status foreign{errc::bad_format, "not tenlay's, or damaged: repack the weights"};
  if (saved.size < sizeof(packed_label) || saved.size > PTRDIFF_MAX) return foreign;
  if (saved.data == nullptr) return status(errc::null_pointer, "the data pointer is null");
  if (!is_aligned(saved.data, dtype::f32)) return status(errc::misaligned, "the data is not aligned").expecting(4);
  const auto found = read<packed_label>(saved.data);
  const packed_label wanted = label_for("", {});
  if (std::memcmp(found.magic, wanted.magic, sizeof(found.magic)) != 0) return foreign;
  if (found.revision != wanted.revision || found.library != wanted.library) {
    return status(errc::bad_format, "packed by another version of tenlay: repack the weights");
  }
  if (!check_sizes({found.layer.outputs, found.layer.inputs}).ok() || !check_clamp(found.layer.clamp).ok()) {
    return foreign;
  }
  return found.layer;
}

}  // namespace TENLAY_ISA_KEY

/// Packed weights that are owned, in the caller's storage, or mapped.
class packed_memory {
 public:
  TENLAY_KEYED packed_memory() noexcept = default;
  TENLAY_KEYED packed_memory(packed_memory&&) noexcept = default;
  TENLAY_KEYED packed_memory& operator=(packed_memory&&) noexcept = default;
  TENLAY_KEYED ~packed_memory() = default;

  /// Makes room for weights that are still to be packed. Those in `sources` must lie elsewhere.
  /// @param storage_bytes From `with_alignment_room`.
  template <class Memory>
  TENLAY_KEYED status acquire(Memory memory, std::size_t storage_bytes,
                              std::initializer_list<const any_const_view*> sources) noexcept {
    TENLAY_TRY(held_.acquire(memory, storage_bytes));
    for (const any_const_view* source : sources)
      TENLAY_TRY(check_outside(*source, held_).about("weights, scales or bias"));
    weights_ = {held_.aligned(), storage_bytes - (cache_line - 1)};
    return {};
  }

  /// To be filled, after the place of the label. @pre `acquire` succeeded.
  TENLAY_KEYED std::byte* room() const noexcept { return held_.aligned(); }

  /// Labels the room. @pre it is filled.
  TENLAY_KEYED void seal(std::string_view kernel, const packed_layer& layer) const noexcept {
    write(room(), label_for(kernel, layer));
    write(room() + offsetof(packed_label, checksum), checksum_of(weights_));
  }

  /// Refers to saved weights that passed `read_label`. @param layout What their label's sizes ask for here.
  template <class Layout>
  TENLAY_KEYED status map(packed_weights saved, const result<Layout>& layout) noexcept {
    if (!layout.ok() || !is_for_kernel(saved, layout->kernel->name)) return foreign_weights;
    weights_ = {saved.data, layout->storage_bytes - (cache_line - 1)};
    if (saved.size < weights_.size || checksum_of(weights_) != read<packed_label>(saved.data).checksum)
      return damaged_weights;
    return held_.acquire(storage{const_cast<void*>(saved.data), weights_.size}, weights_.size);
  }

  /// Empty if nothing is held.
  TENLAY_KEYED packed_weights weights() const noexcept {
    return held_.start() == nullptr ? packed_weights{} : weights_;
  }
  TENLAY_KEYED const std::byte* bytes() const noexcept { return static_cast<const std::byte*>(weights().data); }
  TENLAY_KEYED const buffer& held() const noexcept { return held_; }

 private:
  buffer held_;
  packed_weights weights_{};
};

}  // namespace tenlay::detail
