// Reads a .bpte file.
#pragma once

#include "tenlay/core/detail/heap_guard.hpp"
#include "tenlay/io/detail/bundle_format.hpp"
#include "tenlay/io/program_read.hpp"
#include "tenlay/io/test_suite.hpp"
#include "tenlay/layout/any_tensor.hpp"

namespace tenlay {

/// A program and its test cases. Their tensors are views, in the order that they were stored in. That need not be the
/// one that the program declares.
struct bundle {
  program_info program;
  std::vector<test_suite> suites;
  const void* program_data = nullptr;  ///< The whole .pte file.
  std::size_t program_bytes = 0;
  any_tensor file;  ///< Holds the bytes, if it was read from a path.
};

namespace detail {

template <>
inline constexpr bool lends_its_memory<bundle> = true;

inline namespace TENLAY_ISA_KEY {

/// Grows with the file, so that only one whose references share their targets runs out. `write_bundle` spends at least
/// 40 bytes on each suite, case and value, of which a value is by far the largest in memory.
constexpr std::int64_t bundle_budget(std::int64_t file_bytes) noexcept {
  constexpr std::int64_t for_each_byte = sizeof(test_value) / 32 + 2;
  const std::int64_t budget = (std::int64_t{64} << 20U) + for_each_byte * smaller(file_bytes, largest_flatbuffer);
  return smaller<std::int64_t>(budget, PTRDIFF_MAX);
}

inline status check_bundle_start(flat_reader& in, std::int64_t size) {
  TENLAY_TRY(bundle_byte_order);
  check_identifier(in, size, bundle_identifier);
  in.require(size <= largest_flatbuffer, "a bundle must be under 2 GiB");
  return in.failure();
}

inline any_const_view read_bundled_tensor(flat_reader& in, const flat_table& tensor, const char* file) noexcept {
  const auto type = static_cast<dtype>(in.scalar<std::uint8_t>(tensor, 0));
  const dims sizes = in.numbers<std::int32_t>(in.vector(tensor, 1, 4));
  const dims order = in.numbers<std::uint8_t>(in.vector(tensor, 3, 1));
  const flat_vector data = in.vector(tensor, 2, 1);
  in.require(!order.empty() || sizes.empty(), "a bundled tensor has no dim order");
  check_stored_tensor(in, sizes, order, true);
  if (!in.ok()) return {};

  const result<any_const_view> view = any_const_view::from_dim_order(file + data.first, type, sizes, order);
  in.fail(view.status().about("a bundled tensor"));
  if (!in.ok()) return {};
  const std::int64_t bytes = std::int64_t{view->element_count()} * size_of(type);
  if (bytes != data.count)
    in.fail(
        status(errc::bad_format, "a bundled tensor's bytes do not suit its sizes").expecting(bytes).got(data.count));
  return *view;
}

inline test_value read_bundled_value(flat_reader& in, const flat_table& value, const char* file) noexcept {
  const auto tag = in.scalar<std::uint8_t>(value, 0);
  const flat_table member = in.table(value, 1);
  in.require(tag >= 1 && tag <= 4 && member.place != 0, "a bundled value is of no known kind");
  if (!in.ok()) return {};
  switch (bundled_kinds[tag - 1]) {
    case value_kind::integer: return in.scalar<std::int64_t>(member, 0);
    case value_kind::boolean: return in.scalar<std::uint8_t>(member, 0) != 0;
    case value_kind::real: return bit_cast<double>(in.scalar<std::int64_t>(member, 0));
    default: return read_bundled_tensor(in, member, file);
  }
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// The result points into `data`, which should lie on a boundary of 16 bytes, or of 32 to run the program from it.
/// It does not compare the cases with the program; `check_suites` does.
/// @return `errc::bad_format` or another cause if it is damaged, or `unsupported` if it refers to the same parts so
/// often that it would take many times its own size to describe.
inline result<bundle> read_bundle(const void* data, std::size_t size) noexcept {
  return detail::guarding_heap([&]() -> result<bundle> {
    using detail::flat_table;
    detail::byte_source source;
    TENLAY_TRY(source.open(data, size));
    detail::flat_reader in(source, detail::bundle_budget(source.size()));
    TENLAY_TRY(detail::check_bundle_start(in, source.size()));

    const auto* const file = static_cast<const char*>(data);
    const auto read_value = [&](const flat_table& value) { return detail::read_bundled_value(in, value, file); };
    const auto read_case = [&](const flat_table& sides) {
      return test_case{in.tables(sides, 0, read_value), in.tables(sides, 1, read_value)};
    };
    const flat_table root = in.root();
    bundle made;
    made.suites = in.tables(root, 1, [&](const flat_table& suite) {
      return test_suite{in.string(suite, 0), in.tables(suite, 1, read_case)};
    });
    const detail::flat_vector stored = in.vector(root, 2, 1);
    TENLAY_TRY(in.failure());

    made.program_data = file + stored.first;
    made.program_bytes = static_cast<std::size_t>(stored.count);
    result<program_info> program = read_program(made.program_data, made.program_bytes);
    TENLAY_TRY(program.status().about("its program"));
    made.program = static_cast<program_info&&>(*program);
    return made;
  });
}

/// The same from a file, all of which the result then holds.
inline result<bundle> read_bundle(const char* path) noexcept {
  return detail::guarding_heap([&]() -> result<bundle> {
    detail::byte_source source;
    TENLAY_TRY(source.open(path));
    detail::flat_reader in(source, detail::bundle_budget(source.size()));
    TENLAY_TRY(detail::check_bundle_start(in, source.size()));
    result<any_tensor> file = source.read_all();
    TENLAY_TRY(file.status());
    result<bundle> made = read_bundle(file->view().data(), static_cast<std::size_t>(source.size()));
    if (made.ok()) made->file = static_cast<any_tensor&&>(*file);
    return made;
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
