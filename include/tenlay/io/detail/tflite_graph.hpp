// Keeps track of what each tensor of a .tflite file has become.
//
// The file's images have sizes N,H,W,C, and tenlay's operators take N,C,H,W. So a tensor can have two forms, one a
// permute of the other, and each is made when it is first asked for. The planner makes views of such permutes.
// A tensor of sizes or axes is worked out while reading, and is only a list of numbers.
#pragma once

#include <map>
#include <optional>
#include <utility>

#include "tenlay/io/detail/tflite_constants.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

enum class tflite_form : std::uint8_t { declared, image };

inline constexpr dims to_image_axes{0, 3, 1, 2};
inline constexpr dims from_image_axes{0, 2, 3, 1};

class tflite_graph : public tflite_constants {
 public:
  using tflite_constants::tflite_constants;

  const result<tflite_tensor>& declaration(int index) { return entry_of(index).declared; }
  bool is_made(int index) { return entry_of(index).made().node != plan::none; }
  /// Whether it was made as an image.
  bool is_image(int index) { return index >= 0 && entry_of(index).made_as == tflite_form::image; }
  /// Whether it is a list of numbers that was worked out while reading.
  bool is_folded(int index) { return entry_of(index).numbers.has_value(); }

  /// By the file's axes. Those that it leaves open are filled in, once the tensor is made.
  dims sizes_of(int index) {
    if (!is_made(index)) return declaration(index)->sizes;
    const dims& sizes = model.facts(entry_of(index).made()).sizes;
    return is_image(index) ? gathered(sizes, from_image_axes) : sizes;
  }

  /// As an image, a tensor of fewer axes gains leading ones, as it would in a broadcast.
  result<net::tensor> get(int index, tflite_form form) {
    entry& known = entry_of(index);
    TENLAY_TRY(known.declared.status());
    if (!is_made(index)) TENLAY_TRY(add_constant(index));
    net::tensor& wanted = known.forms[static_cast<int>(form)];
    if (wanted.node != plan::none) return wanted;

    const net::node_facts facts = model.facts(known.made());
    if (facts.sizes.size() > 4) return check_rank(facts.sizes.size(), 4).about("input");
    const dims sizes = raised_to_rank(facts.sizes, 4);
    const result<net::tensor> source =
        sizes == facts.sizes ? known.made() : model.reshape(known.declared->name, known.made(), sizes);
    TENLAY_TRY(source.status());
    const net::permute turn{form == tflite_form::image ? to_image_axes : from_image_axes};
    const result<net::tensor> other = model.add(known.declared->name, turn, {*source}, facts.scheme);
    wanted = *other;
    return other;
  }

  /// Records a node as the maker of a tensor, if it gives what the file declares.
  status set(int index, const result<net::tensor>& made, tflite_form form) {
    entry& known = entry_of(index);
    TENLAY_TRY(made.status());
    TENLAY_TRY(check_unmade(index));
    const net::node_facts& facts = model.facts(*made);
    const dims sizes = form == tflite_form::image ? gathered(facts.sizes, from_image_axes) : facts.sizes;
    dims expected = known.declared->sizes;
    for (int axis = 0; axis < smaller(sizes.size(), expected.size()); ++axis)
      expected[axis] = known.declared->is_free(axis) || expected[axis] == 0 ? sizes[axis] : expected[axis];
    // Old converters give some tensors no sizes at all.
    if (!expected.empty()) TENLAY_TRY(check_shape(sizes, expected).about("its output, against what the file declares"));
    TENLAY_TRY(check_dtype(known.declared->inner_type(), facts.type).about("its output"));
    known.made_as = form;
    known.forms[static_cast<int>(form)] = *made;
    return {};
  }

  /// The values of an int32 or int64 constant, or of the arithmetic that was done on such.
  result<dims> numbers_of(int index) {
    entry& known = entry_of(index);
    if (known.numbers) return *known.numbers;
    TENLAY_TRY(known.declared.status());
    const tflite_tensor& constant = *known.declared;
    if (constant.type != dtype::i64) TENLAY_TRY(check_dtype(constant.type, dtype::i32).about("its settings"));
    if (has_no_elements(constant.sizes)) return dims();
    TENLAY_TRY(file.values_of(constant).status());
    const std::int64_t count = saturating_count(constant.sizes);
    if (count > max_rank) return status(errc::unsupported, "its settings are too many").got(count);
    dims numbers;
    for (std::int64_t i = 0; i < count; ++i) numbers.push_back(saturated<std::int32_t>(file.integer_at(constant, i)));
    return numbers;
  }

  status set_numbers(int index, const dims& numbers) {
    TENLAY_TRY(check_unmade(index));
    TENLAY_TRY(numbers.check());
    entry_of(index).numbers = numbers;
    return {};
  }

  status add_input(int index, bool may_be_image) {
    TENLAY_TRY(declaration(index).status());
    const tflite_tensor& declared = *declaration(index);
    const net::scheme scheme = *file.scheme_of(declared);  // Whatever computes with it checks that.
    const bool is_image = may_be_image && declared.sizes.size() == 4;
    const dims sizes = is_image ? gathered(declared.sizes, to_image_axes) : declared.sizes;
    const net::scheme outer{scheme.scale, scheme.zero_point - declared.inner_offset()};
    result<net::tensor> input =
        model.input(declared.name, sizes, declared.type, outer, is_image ? from_image_axes : dims{});
    if (input.ok() && declared.type == dtype::u8)
      input = model.add(declared.name, net::lookup(*table_of(to_signed)), {*input}, scheme);
    return set(index, input, is_image ? tflite_form::image : tflite_form::declared);
  }

  status add_output(int index) {
    result<net::tensor> found = get(index, entry_of(index).made_as);
    if (found.ok() && declaration(index)->type == dtype::u8) {
      const net::scheme inner = model.facts(*found).scheme;
      found = model.add(declaration(index)->name, net::lookup(*table_of(to_unsigned)), {*found},
                        {inner.scale, inner.zero_point + 128});
    }
    TENLAY_TRY(found.status());
    return model.output(*found, is_image(index) ? from_image_axes : dims{});
  }

  /// Lets a tensor stand for the real values of a constant, as a DEQUANTIZE of weights does.
  status set_dequantized(int index, int constant) {
    TENLAY_TRY(check_unmade(index));
    TENLAY_TRY(check_dtype(declaration(index)->type, dtype::f32).about("its output"));
    if (!declaration(index)->sizes.empty())
      TENLAY_TRY(check_shape(declaration(constant)->sizes, declaration(index)->sizes).about("its output"));
    entry_of(index).dequantizes = constant;
    return {};
  }

  /// The `real_values_of` a constant, or of the one that this tensor dequantizes.
  result<any_const_view> floats_in(int index, bool keeps_f16 = false) {
    const result<tflite_tensor>& constant = declaration(entry_of(index).dequantizes.value_or(index));
    TENLAY_TRY(constant.status());
    return real_values_of(*constant, keeps_f16);
  }

 private:
  struct entry {
    net::tensor made() const noexcept { return forms[static_cast<int>(made_as)]; }

    result<tflite_tensor> declared;
    net::tensor forms[2] = {};
    tflite_form made_as = tflite_form::declared;
    std::optional<dims> numbers{};
    std::optional<int> dequantizes{};
  };

  entry& entry_of(int index) {
    const auto found = entries_.find(index);
    return (found != entries_.end() ? found : entries_.emplace(index, entry{file.tensor_at(index)}).first)->second;
  }

  status check_unmade(int index) {
    TENLAY_TRY(declaration(index).status());
    return is_made(index) || entry_of(index).numbers || entry_of(index).dequantizes
               ? status(errc::bad_format, "its output is also made elsewhere")
               : status();
  }

  status add_constant(int index) {
    const tflite_tensor& declared = *declaration(index);
    if (entry_of(index).numbers) return {errc::unsupported, "it takes arithmetic on sizes as data"};
    TENLAY_TRY(declared.refusal);
    if (declared.bytes.count == 0 && !entry_of(index).dequantizes)
      return {errc::bad_format, "it reads a tensor that no earlier operator makes"};
    const result<any_const_view> values = declared.type == dtype::f32 ? floats_in(index) : bytes_in(declared);
    const result<net::scheme> scheme = file.scheme_of(declared);
    TENLAY_TRY(values.status());
    TENLAY_TRY(scheme.status());
    const std::optional<int> source = std::exchange(entry_of(index).dequantizes, std::nullopt);
    const status outcome = set(index, model.constant(declared.name, *values, *scheme), tflite_form::declared);
    entry_of(index).dequantizes = source;
    return outcome;
  }

  std::map<int, entry> entries_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
