// Writes small .pte files, which declare their slots and compute nothing.
#pragma once

#include <tenlay/io/detail/flat_writer.hpp>
#include <tenlay/io/program.hpp>

namespace testing {

inline tenlay::slot_info tensor_slot(tenlay::dtype type, const tenlay::dims& sizes, const tenlay::dims& order,
                                     tenlay::dynamism shape = tenlay::dynamism::fixed) {
  return {tenlay::value_kind::tensor, type, sizes, order, shape};
}

inline tenlay::slot_info scalar_slot(tenlay::value_kind kind, std::int64_t integer, double real = 0) {
  return {kind, {}, {}, {}, {}, integer, real};
}

/// Can also leave fields out, as other writers of FlatBuffers do.
class sparse_writer : public tenlay::detail::flat_writer {
 public:
  using flat_writer::flat_writer;

  void omit(const places& fields, std::size_t index) {
    const auto table = static_cast<std::size_t>(fields.first - 4);
    // The distance back to so short a vtable fits in its first byte.
    const std::size_t vtable = table - static_cast<unsigned char>(bytes()[table]);
    omitted_entries_.push_back(vtable + 4 + 2 * index);
  }

  std::string finished() const {
    std::string all = bytes();
    for (const std::size_t entry : omitted_entries_) all[entry] = all[entry + 1] = '\0';
    return all;
  }

 private:
  std::vector<std::size_t> omitted_entries_;
};

inline void write_slot(sparse_writer& out, std::int64_t reference, const tenlay::slot_info& slot) {
  const std::int64_t member = out.table(reference, {static_cast<int>(slot.kind), 0})[1];
  if (slot.kind != tenlay::value_kind::tensor) {
    out.table(member,
              {slot.kind == tenlay::value_kind::real ? __builtin_bit_cast(std::int64_t, slot.real) : slot.integer});
    return;
  }
  const auto fields =
      out.table(member, {static_cast<int>(slot.type), 0, 0, 0, 0, 0, 0, 0, static_cast<int>(slot.dynamism)});
  out.omit(fields, 6);
  if (!slot.has_dim_order()) out.omit(fields, 3);
  out.numbers(fields[2], slot.sizes, 4);
  if (slot.has_dim_order()) out.numbers(fields[3], slot.order, 1);
}

/// @param repeats How many times each input is listed, all sharing one value.
inline std::string made_program(const std::vector<tenlay::method_info>& methods, std::size_t repeats = 1) {
  sparse_writer out("ET12");
  const auto plans = out.references(out.table(0, {0, 0})[1], methods.size());
  for (std::size_t m = 0; m < methods.size(); ++m) {
    const tenlay::method_info& method = methods[m];
    const auto fields = out.table(plans[m], {0, 0, 0, 0, 0});
    out.omit(fields, 1);
    const auto values = out.references(fields[2], method.inputs.size() + method.outputs.size());
    std::size_t next = 0;
    for (const bool is_input : {true, false}) {
      std::vector<int> indices;
      for (const tenlay::slot_info& slot : is_input ? method.inputs : method.outputs) {
        indices.insert(indices.end(), is_input ? repeats : 1, static_cast<int>(next));
        write_slot(out, values[next++], slot);
      }
      out.numbers(fields[is_input ? 3 : 4], indices, 4);
    }
    out.string(fields[0], method.name);
  }
  return out.finished();
}

/// Adds the extended header of a program whose segments follow it.
inline std::string with_segments(std::string program, std::int64_t segment_bytes) {
  const auto size = static_cast<std::int64_t>(program.size()) + 32;
  const std::int64_t header[] = {0x2030306865, size, size, segment_bytes};  // "eh00", and its length.
  program.insert(8, reinterpret_cast<const char*>(header), sizeof(header));
  program[0] = static_cast<char>(program[0] + 32);
  return program;
}

/// Takes a channels-last image, a bounded sequence and three scalars, and gives a channels-last image.
inline tenlay::method_info usual_method() {
  using tenlay::dtype, tenlay::value_kind;
  return {"forward",
          {tensor_slot(dtype::f32, {1, 3, 2, 2}, {0, 2, 3, 1}),
           tensor_slot(dtype::i16, {4, 3}, {1, 0}, tenlay::dynamism::bounded), scalar_slot(value_kind::integer, -7),
           scalar_slot(value_kind::boolean, 1), scalar_slot(value_kind::real, 0, 0.5)},
          {tensor_slot(dtype::f32, {1, 3, 2, 2}, {0, 2, 3, 1})},
          {},
          {},
          {}};
}

}  // namespace testing
