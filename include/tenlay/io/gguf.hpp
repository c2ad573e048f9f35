// Reads GGUF files, of versions 2 and 3. Nothing is copied, so the caller usually maps the file.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "tenlay/core/detail/heap_guard.hpp"
#include "tenlay/io/gguf_tensor.hpp"
#include "tenlay/io/gguf_value.hpp"

namespace tenlay {

struct gguf_entry {
  std::string_view name;
  gguf_value value;
};

/// It points into the file's bytes. Both lists are sorted by name, and no name stands twice in one.
struct gguf_file {
  std::vector<gguf_entry> metadata;
  std::vector<gguf_tensor> tensors;

  /// These two give null if there is none.
  TENLAY_KEYED const gguf_value* find_value(std::string_view name) const noexcept {
    const gguf_entry* const found = find(metadata, name);
    return found == nullptr ? nullptr : &found->value;
  }
  TENLAY_KEYED const gguf_tensor* find_tensor(std::string_view name) const noexcept { return find(tensors, name); }

 private:
  template <class Named>
  TENLAY_KEYED static const Named* find(const std::vector<Named>& all, std::string_view name) noexcept {
    const auto found =
        std::partition_point(all.begin(), all.end(), [&](const Named& next) { return next.name < name; });
    return found != all.end() && found->name == name ? &*found : nullptr;
  }
};

namespace detail {
inline namespace TENLAY_ISA_KEY {

template <class Named>
status sort_by_name(std::vector<Named>& all) noexcept {
  std::sort(all.begin(), all.end(), [](const Named& a, const Named& b) { return a.name < b.name; });
  const auto twice =
      std::adjacent_find(all.begin(), all.end(), [](const Named& a, const Named& b) { return a.name == b.name; });
  return twice == all.end() ? status() : status(errc::bad_format, "two have the same name");
}

inline result<std::uint64_t> gguf_alignment(const gguf_file& file) noexcept {
  const gguf_value* const given = file.find_value("general.alignment");
  const std::int64_t alignment = given == nullptr ? 32 : *given->as_integer();
  if (alignment > 0 && alignment <= INT32_MAX && alignment % 8 == 0) return static_cast<std::uint64_t>(alignment);
  return status(errc::bad_format, "must be a positive multiple of 8").about("general.alignment").got(alignment);
}

/// Where a tensor starts among the data.
struct gguf_place {
  std::uint64_t offset;
  std::size_t tensor;
};

inline status read_gguf_tensor(gguf_cursor& in, gguf_tensor& tensor) noexcept {
  tensor.name = in.text();
  const auto rank = in.number<std::uint32_t>();
  if (rank > 4) return status(errc::bad_format, "a tensor has more than 4 axes").got(rank);
  for (std::uint32_t axis = 0; axis < rank; ++axis) tensor.sizes = inserted(tensor.sizes, 0, in.number<std::int64_t>());
  tensor.type = in.number<std::uint32_t>();
  return check_sizes(tensor.sizes).ok() ? status()
                                        : status(errc::bad_format, "a tensor has a size that is out of range");
}

/// No two may overlap, so that a small file cannot stand for a large model.
inline status place_gguf_tensors(std::vector<gguf_tensor>& tensors, std::vector<gguf_place>& places,
                                 gguf_cursor data) noexcept {
  std::sort(places.begin(), places.end(), [](const gguf_place& a, const gguf_place& b) { return a.offset < b.offset; });
  std::uint64_t end = 0;
  for (const gguf_place& place : places) {
    gguf_tensor& tensor = tensors[place.tensor];
    const result<index_t> bytes = gguf_bytes(tensor.type, tensor.sizes);
    TENLAY_TRY(bytes.status().about("a tensor").at_node(static_cast<std::int64_t>(place.tensor)));
    if (*bytes == 0) continue;
    if (place.offset < end) return {errc::bad_format, "two tensors overlap"};
    data.skip(place.offset - end);
    tensor.data = data.skip(static_cast<std::uint64_t>(*bytes));
    end = place.offset + static_cast<std::uint64_t>(*bytes);
  }
  return data.outcome();
}

inline result<gguf_file> read_gguf_from(gguf_cursor in) {
  const std::size_t size = in.left();
  if (in.number<std::uint32_t>() != 0x46554747U) return status(errc::bad_format, "this is no GGUF file");
  const auto version = in.number<std::uint32_t>();
  const auto tensor_count = in.number<std::uint64_t>();
  const auto entry_count = in.number<std::uint64_t>();
  TENLAY_TRY(in.outcome());
  if (version > 0 && version % 0x10000 == 0) return status(errc::unsupported, "the file is big-endian");
  if (version != 2 && version != 3) return status(errc::unsupported, "GGUF's version must be 2 or 3").got(version);

  gguf_file file;
  for (std::uint64_t i = 0; i < entry_count && in.outcome().ok(); ++i) {
    const std::string_view name = in.text();
    file.metadata.push_back({name, read_gguf_value(in, in.number<gguf_value_type>())});
  }
  std::vector<gguf_place> places;
  for (std::uint64_t i = 0; i < tensor_count && in.outcome().ok(); ++i) {
    TENLAY_TRY(read_gguf_tensor(in, file.tensors.emplace_back()));
    places.push_back({in.number<std::uint64_t>(), places.size()});
  }
  TENLAY_TRY(in.outcome());
  TENLAY_TRY(sort_by_name(file.metadata).about("metadata"));
  const result<std::uint64_t> alignment = gguf_alignment(file);
  TENLAY_TRY(alignment.status());
  in.skip(smaller<std::uint64_t>((*alignment - (size - in.left()) % *alignment) % *alignment, in.left()));
  TENLAY_TRY(place_gguf_tensors(file.tensors, places, in));
  TENLAY_TRY(sort_by_name(file.tensors).about("tensors"));
  return file;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Its time and memory are in step with the file's descriptions, and it reads none of the tensors' bytes.
/// @param data Must outlive the result and its views. Those need it on a boundary of 8 bytes.
/// @return `errc::bad_format` if the file is damaged or cut short, or `unsupported`. A tensor of a type that tenlay
/// cannot compute is listed all the same.
inline result<gguf_file> read_gguf(const void* data, std::size_t size) noexcept {
  if (data == nullptr && size > 0) return status(errc::null_pointer, "the data pointer is null");
  return detail::guarding_heap([&] { return detail::read_gguf_from({data, size}); });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
