// The text and the arrays of a blob, as docs/executorch.md describes them.
#pragma once

#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "tenlay/core/detail/checksum.hpp"
#include "tenlay/io/detail/network_text.hpp"
#include "tenlay/net/varying_size.hpp"

namespace tenlay::detail {

inline constexpr std::uint32_t blob_version = 1;

struct blob_header {
  char mark[4];
  std::uint32_t version;
  std::uint64_t checksum;  // Of all that follows it.
  std::uint64_t text_bytes, array_bytes;
};

inline namespace TENLAY_ISA_KEY {

inline result<blob_header> checked_blob_header(const void* data, std::size_t size) noexcept {
  if (data == nullptr) return status(errc::null_pointer, "the blob is a null pointer");
  if (size < sizeof(blob_header) || std::memcmp(data, "TLAY", 4) != 0)
    return status(errc::bad_format, "this is no blob of tenlay's");
  const auto header = read<blob_header>(data);
  if (header.version != blob_version)
    return status(errc::unsupported, "the blob's format is of a later version")
        .expecting(blob_version)
        .got(header.version);
  const std::size_t room = size - sizeof(header);
  if (header.text_bytes > room || header.array_bytes > room - header.text_bytes)
    return status(errc::bad_format, "the blob is cut short");
  constexpr std::size_t unchecked_bytes = 16;
  const auto checked_bytes =
      static_cast<std::size_t>(sizeof(header) - unchecked_bytes + header.text_bytes + header.array_bytes);
  if (checksum(static_cast<const std::byte*>(data) + unchecked_bytes, checked_bytes) != header.checksum)
    return status(errc::bad_format, "the blob is damaged: its checksum is wrong");
  return header;
}

/// Arrays follow one another, and each serves one line, so that a small blob cannot make a large network.
class blob_arrays final : public array_source {
 public:
  blob_arrays(const std::byte* start, std::uint64_t size) noexcept : start_(start), size_(size) {}

  void declare(const std::string& name, settings& given) {
    constexpr std::uint64_t boundary = 64;
    const dtype type = given.type("dtype");
    const dims sizes = given.list("sizes");
    const std::uint64_t place = (used_ + boundary - 1) / boundary * boundary;
    const result<any_const_view> values =
        any_const_view::from_dim_order(start_ + smaller(place, size_), type, sizes, contiguous_order(sizes.size()));
    given.check(values.status());
    if (!given.ok()) return;
    used_ = place + static_cast<std::uint64_t>(bytes_of(sizes, type));
    if (used_ > size_) given.refuse("ends past the blob's end");
    if (!unused_.emplace(name, *values).second) given.refuse("an earlier array has this name");
  }

  bool has(const std::string& name) const override { return unused_.count(name) != 0; }

  /// Constants are copied, so that the blob can go once the runner has packed the weights.
  result<any_const_view> find(net::network& owner, const wanted_array& wanted) override {
    const auto found = unused_.extract(wanted.name);
    if (found.empty()) return status(errc::bad_format, "the blob has no such array");
    TENLAY_TRY(check_dtype(found.mapped().dtype(), wanted.type));
    TENLAY_TRY(check_shape(found.mapped().sizes(), wanted.sizes));
    if (wanted.role != array_use::constant) return found.mapped();
    result<any_tensor> room = any_tensor::create(wanted.type, wanted.sizes, contiguous_order(wanted.sizes.size()));
    TENLAY_TRY(room.status());
    const result<any_view> kept = owner.keep(*std::move(room));
    TENLAY_TRY(kept.status());
    TENLAY_TRY(tenlay::copy(found.mapped(), *kept));
    return any_const_view(*kept);
  }

 private:
  const std::byte* start_;
  std::uint64_t size_;
  std::uint64_t used_ = 0;
  std::map<std::string, any_const_view> unused_;
};

/// Reads the lines in order, so each follows what it names. A node's origin is its line.
class blob_reader {
 public:
  /// @param declared Takes the `array` lines. It may be null if there are none.
  blob_reader(array_source& arrays, blob_arrays* declared) noexcept : arrays_(arrays), declared_(declared) {}

  /// @return Why it is refused, or nothing.
  std::string read(std::string_view text) {
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = smaller(text.find('\n', start), text.size());
      ++line;
      const std::vector<std::string> words = words_in(text.substr(start, end - start));
      if (line == 1 && words != std::vector<std::string>{"tenlay", "network", "1"})
        return "a network starts with the line 'tenlay network 1'";
      if (line == 1 || words.empty()) continue;
      const line_words parts(words);
      name = parts.name;
      if (std::string refusal = take(parts); !refusal.empty()) return refusal;
    }
    return {};
  }

  net::network model;
  std::vector<net::varying_size> varying;
  int line = 0;      // The last that was read,
  std::string name;  // and its name.

 private:
  static std::vector<std::string> words_in(std::string_view text) {
    std::vector<std::string> words;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = smaller(text.find(' ', start), text.size());
      if (end > start) words.emplace_back(text.substr(start, end - start));
    }
    return words;
  }

  std::string take(const line_words& parts) {
    network_line next{model, arrays_, parts.operator_name, parts.name, {}, settings(parts.settings)};
    if (parts.operator_name == "array" && declared_ != nullptr) {
      declared_->declare(parts.name, next.given);
    } else if (parts.operator_name == "vary") {
      add_varying(named(parts.name, next.given), next.given);
    } else if (std::string fault = parts.fault(); !fault.empty()) {
      return fault;
    } else {
      for (const std::string& input : parts.inputs) next.inputs.push_back(named(input, next.given));
      model.set_origin(line);
      if (next.given.ok() && !tensors_.emplace(parts.name, add_line(next)).second && !parts.name.empty())
        next.given.refuse("an earlier node has this name");
    }
    next.given.finish();
    return next.given.refusal();
  }

  net::tensor named(const std::string& wanted, settings& given) const {
    const auto found = tensors_.find(wanted);
    if (found != tensors_.end()) return found->second;
    given.refuse("reads '" + wanted + "': no earlier node has this name");
    return {};
  }

  void add_varying(net::tensor node, settings& given) {
    varying.push_back({model.facts(node).origin, saturated<int>(given.number("axis")),
                       saturated<int>(given.number("input_axis", plan::none)),
                       saturated<int>(given.number("integer", plan::none)), given.number("offset", 0),
                       given.choice("of", {"sizes", "starts"}) == "starts"});
  }

  array_source& arrays_;
  blob_arrays* declared_;
  std::map<std::string, net::tensor> tensors_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
