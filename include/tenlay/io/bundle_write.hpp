// Writes a .bpte file: a program with test cases.
#pragma once

#include <map>

#include "tenlay/core/detail/heap_guard.hpp"
#include "tenlay/io/detail/bundle_format.hpp"
#include "tenlay/io/detail/flat_writer.hpp"
#include "tenlay/io/detail/row_major.hpp"
#include "tenlay/io/program_read.hpp"
#include "tenlay/io/suite_check.hpp"

namespace tenlay {
namespace detail {
inline namespace TENLAY_ISA_KEY {

/// Builds the tables in memory. The tensors and the program follow them, a piece at a time.
class bundle_writer {
 public:
  /// @pre `check_suites` passed.
  bundle_writer(const program_info& program, const std::vector<test_suite>& suites) {
    const flat_writer::places root = out_.table(0, {2, 0, 0});
    program_reference_ = root[2];
    const flat_writer::places listed = out_.references(root[1], suites.size());
    const method_index methods(program);
    std::map<std::string_view, std::size_t> places_by_name;
    for (const test_suite& suite : suites) places_by_name.emplace(suite.method, 0);
    std::size_t next_place = 0;
    for (auto& entry : places_by_name) entry.second = next_place++;
    for (const test_suite& suite : suites)
      add_suite(listed[places_by_name[suite.method]], *methods.find(suite.method), suite);
  }

  status write(const char* path, byte_source& program) {
    constexpr status too_large{errc::unsupported, "a bundle must be under 2 GiB"};
    for (pending& tensor : tensors_) {
      const std::int64_t bytes = std::int64_t{tensor.stored.element_count()} * size_of(tensor.stored.dtype());
      if (bytes > largest_flatbuffer) return too_large;
      tensor.lead = out_.trailing(tensor.reference, bytes, 16);
    }
    const std::string program_lead = out_.trailing(program_reference_, program.size(), 32);
    if (out_.size() > largest_flatbuffer) return too_large.got(out_.size());

    output_file file;
    TENLAY_TRY(file.open(path));
    file.write(out_.bytes().data(), out_.bytes().size());
    for (const pending& tensor : tensors_) {
      file.write(tensor.lead.data(), tensor.lead.size());
      TENLAY_TRY(write_row_major(file, tensor.stored));
    }
    file.write(program_lead.data(), program_lead.size());
    std::vector<char> piece(static_cast<std::size_t>(smaller<std::int64_t>(program.size(), 1 << 20)));
    for (std::int64_t done = 0; done < program.size() && file.failure().ok();) {
      const auto count =
          static_cast<std::size_t>(smaller(program.size() - done, static_cast<std::int64_t>(piece.size())));
      TENLAY_TRY(program.read(done, piece.data(), count));
      file.write(piece.data(), count);
      done += static_cast<std::int64_t>(count);
    }
    return file.commit();
  }

 private:
  struct pending {
    std::int64_t reference;
    any_const_view stored;  // With its axes in the declared order.
    std::string lead;
  };

  void add_suite(std::int64_t reference, const method_info& method, const test_suite& suite) {
    const flat_writer::places fields = out_.table(reference, {0, 0});
    out_.string(fields[0], suite.method);
    const flat_writer::places cases = out_.references(fields[1], suite.cases.size());
    for (std::size_t i = 0; i < suite.cases.size(); ++i) {
      const flat_writer::places sides = out_.table(cases[i], {0, 0});
      add_values(sides[0], method.inputs, suite.cases[i].inputs);
      add_values(sides[1], method.outputs, suite.cases[i].expected_outputs);
    }
  }

  void add_values(std::int64_t reference, const std::vector<slot_info>& declared,
                  const std::vector<test_value>& values) {
    const flat_writer::places listed = out_.references(reference, values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const test_value& value = values[i];
      std::int64_t tag = 1;
      while (bundled_kinds[tag - 1] != value.kind) ++tag;
      const std::int64_t member = out_.table(listed[i], {tag, 0})[1];
      if (value.kind != value_kind::tensor) {
        out_.table(member, {value.kind == value_kind::real ? bit_cast<std::int64_t>(value.real) : value.integer});
        continue;
      }
      const flat_writer::places fields = out_.table(member, {static_cast<std::int64_t>(declared[i].type), 0, 0, 0});
      out_.numbers(fields[1], value.tensor.sizes(), 4);
      out_.numbers(fields[3], declared[i].order, 1);
      tensors_.push_back({fields[2], *permute(value.tensor, declared[i].order), {}});
    }
  }

  flat_writer out_{bundle_identifier};
  std::int64_t program_reference_ = 0;
  std::vector<pending> tensors_;
};

inline bundle_status write_bundle(const char* path, const status& opened, byte_source& source,
                                  const std::vector<test_suite>& suites) {
  TENLAY_TRY(bundle_byte_order);
  const result<program_info> program = opened.ok() ? program_parser(source).parse() : opened;
  if (!program.ok()) return {program.status(), "the program"};
  bundle_status checked = check_suites(*program, suites);
  if (!checked.ok()) return checked;
  const status written = bundle_writer(*program, suites).write(path, source);
  return {written, written.ok() ? "" : "the bundle"};
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Stores each tensor in the dim order that its slot declares, whatever view it comes from.
///
/// It first does `check_suites`. The file appears whole or not at all, and the program is copied a piece at a time.
/// `read_bundle` reads whatever it writes. A `path` that leads to the program itself is refused.
inline bundle_status write_bundle(const char* path, const char* program_path,
                                  const std::vector<test_suite>& suites) noexcept {
  return detail::guarding_heap([&]() -> bundle_status {
    detail::byte_source source;
    const status opened = source.open(program_path);
    if (opened.ok() && path != nullptr && detail::same_file(path, program_path))
      return {{errc::invalid_argument, "would overwrite its own program"}, "the bundle"};
    return detail::write_bundle(path, opened, source, suites);
  });
}

/// The same for a program in memory.
inline bundle_status write_bundle(const char* path, const void* program, std::size_t program_bytes,
                                  const std::vector<test_suite>& suites) noexcept {
  return detail::guarding_heap([&]() -> bundle_status {
    detail::byte_source source;
    return detail::write_bundle(path, source.open(program, program_bytes), source, suites);
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
