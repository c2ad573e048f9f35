// Reads a .pte file's metadata. Field ids are those of ExecuTorch's schema/program.fbs.
#pragma once

#include "tenlay/core/detail/heap_guard.hpp"
#include "tenlay/io/detail/flat_reader.hpp"
#include "tenlay/io/program.hpp"

namespace tenlay {
namespace detail {
inline namespace TENLAY_ISA_KEY {

inline constexpr std::int64_t program_budget = std::int64_t{12} << 20U;

/// @param wanted Such as "ET12", whose digits are a version.
inline void check_identifier(flat_reader& in, std::int64_t size, std::string_view wanted) {
  in.require(size > 0, "it is empty");
  in.require(size >= 8, "it is too short to be a program or a bundle");
  const std::string found = in.text_at(4, 4);
  if (!in.ok() || found == wanted) return;
  const std::string family = found.substr(0, 2);
  if (family == wanted.substr(0, 2))
    in.fail({errc::unsupported, "its identifier is of another version than ET12 or BP08"});
  in.require(family != "BP", "it is a bundle, not a program");
  in.require(family != "ET", "it is a program, not a bundle");
  in.require(false, "it is no ExecuTorch program or bundle: bytes 4 to 7 are not ET12 or BP08");
}

inline void check_stored_tensor(flat_reader& in, const dims& sizes, const dims& order, bool has_order) noexcept {
  status form = check_sizes(sizes).about("a tensor's sizes");
  if (form.ok() && has_order) form = check_dim_order(order, sizes.size()).about("a tensor's dim order");
  if (!form.ok()) in.fail(form);
}

class program_parser {
 public:
  explicit program_parser(byte_source& source) noexcept : in_(source, program_budget), size_(source.size()) {}

  result<program_info> parse() {
    check_identifier(in_, size_, "ET12");
    const std::int64_t segment_room = read_extended_header();
    const flat_table root = in_.root();
    program_info program{in_.tables(root, 1, [&](const flat_table& plan) { return read_method(plan); })};

    // Weights are not read, but a file that lacks some is refused.
    for (const int inline_buffers : {2, 3})
      in_.tables(root, inline_buffers, [&](const flat_table& buffer) { return in_.vector(buffer, 0, 1); });
    in_.tables(root, 4, [&](const flat_table& segment) {
      const auto offset = in_.scalar<std::int64_t>(segment, 0);
      const auto bytes = in_.scalar<std::int64_t>(segment, 1);
      in_.require(bytes == 0 || (offset >= 0 && bytes > 0 && bytes <= segment_room - offset),
                  "it is cut short: a segment ends past it");
      return bytes;
    });
    if (!in_.ok()) return in_.failure();
    return program;
  }

 private:
  /// @return How many bytes there are for segments.
  std::int64_t read_extended_header() {
    if (size_ < 12 || in_.text_at(8, 4) != "eh00") return 0;
    const auto length = in_.at<std::uint32_t>(12);
    in_.require(length >= 24, "its extended header is too short");
    const auto program_bytes = in_.at<std::int64_t>(16);
    const auto base = in_.at<std::int64_t>(24);
    const std::int64_t segment_bytes = length >= 32 ? in_.at<std::int64_t>(32) : 0;
    in_.require(smaller(program_bytes, smaller(base, segment_bytes)) >= 0, "a size in its extended header is negative");
    if (!in_.ok()) return 0;
    in_.require(program_bytes <= size_ && segment_bytes <= size_ - base, "it is cut short of the size in its header");
    in_.shorten(program_bytes);
    return base == 0 ? 0 : larger<std::int64_t>(size_ - base, 0);
  }

  method_info read_method(const flat_table& plan) {
    const flat_vector values = in_.vector(plan, 2, 4);
    const auto read_slots = [&](int id) {
      const flat_vector indices = in_.vector(plan, id, 4);
      return in_.each(indices,
                      [&](std::int64_t i) { return read_slot(values, in_.at<std::int32_t>(indices.first + 4 * i)); });
    };
    const flat_vector arenas = in_.vector(plan, 8, 8);
    const auto arena_bytes = [&](std::int64_t i) {
      const auto bytes = in_.at<std::int64_t>(arenas.first + 8 * (i + 1));
      in_.require(bytes >= 0, "an arena's size is negative");
      return bytes;
    };
    const auto operator_name = [&](const flat_table& entry) {
      const std::string overload = in_.string(entry, 1);
      return in_.string(entry, 0) + (overload.empty() ? "" : ".") + overload;
    };
    return {in_.string(plan, 0),
            read_slots(3),
            read_slots(4),
            in_.each({0, larger<std::int64_t>(arenas.count - 1, 0)}, arena_bytes),
            in_.tables(plan, 6, operator_name),
            in_.tables(plan, 7, [&](const flat_table& delegate) { return in_.string(delegate, 0); })};
  }

  slot_info read_slot(const flat_vector& values, std::int64_t index) {
    in_.require(index >= 0 && index < values.count, "an input or an output names a value that does not exist");
    const flat_table value = in_.table(values, index);
    const flat_table member = in_.table(value, 1);
    slot_info slot;
    slot.kind = static_cast<value_kind>(in_.scalar<std::uint8_t>(value, 0));
    in_.require(name_of(slot.kind) != "unknown" && member.place != 0, "a value is of no known kind");
    if (slot.kind == value_kind::integer) slot.integer = in_.scalar<std::int64_t>(member, 0);
    if (slot.kind == value_kind::boolean) slot.integer = in_.scalar<std::uint8_t>(member, 0) != 0 ? 1 : 0;
    if (slot.kind == value_kind::real) slot.real = bit_cast<double>(in_.scalar<std::int64_t>(member, 0));
    if (slot.kind != value_kind::tensor) return slot;

    const flat_vector sizes = in_.vector(member, 2, 4);
    in_.require(sizes.first != 0, "a tensor has no sizes");
    slot.type = static_cast<dtype>(in_.scalar<std::uint8_t>(member, 0));
    slot.sizes = in_.numbers<std::int32_t>(sizes);
    slot.order = in_.numbers<std::uint8_t>(in_.vector(member, 3, 1));
    slot.dynamism = static_cast<dynamism>(in_.scalar<std::uint8_t>(member, 8));
    in_.require(slot.dynamism <= dynamism::unbounded, "a tensor's dynamism is unknown");
    check_stored_tensor(in_, slot.sizes, slot.order, slot.has_dim_order());
    return slot;
  }

  flat_reader in_;
  std::int64_t size_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Reads what a .pte file declares. It touches no weights, so the file's size makes no difference.
/// @return `errc::bad_format` or another cause if it is damaged, or `unsupported` if it would take over 12 MiB to
/// describe.
inline result<program_info> read_program(const char* path) noexcept {
  return detail::guarding_heap([&]() -> result<program_info> {
    detail::byte_source source;
    TENLAY_TRY(source.open(path));
    return detail::program_parser(source).parse();
  });
}

/// The same from memory, at any alignment. The result does not point into it.
inline result<program_info> read_program(const void* data, std::size_t size) noexcept {
  return detail::guarding_heap([&]() -> result<program_info> {
    detail::byte_source source;
    TENLAY_TRY(source.open(data, size));
    return detail::program_parser(source).parse();
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
