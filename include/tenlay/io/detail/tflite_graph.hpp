// Keeps track of which tensor of the network each tensor of a .tflite file is.
//
// The file's images have sizes N,H,W,C, and tenlay's operators take N,C,H,W. So a tensor can have two forms, one a
// permute of the other, and each is made when it is first asked for. The planner makes views of such permutes.
#pragma once

#include <vector>

#include "tenlay/io/detail/tflite_file.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

enum class tflite_form : std::uint8_t { declared, image };

inline constexpr dims to_image_axes{0, 3, 1, 2};
inline constexpr dims from_image_axes{0, 2, 3, 1};

class tflite_graph {
 public:
  tflite_graph(tflite_file& source, net::network& made)
      : file(source), model(made), tensors_(static_cast<std::size_t>(source.tensors.count)) {}

  /// Whether it was made as an image.
  bool is_image(int index) const noexcept { return index >= 0 && forms(index).made_as == tflite_form::image; }

  /// As an image, a tensor of fewer axes gains leading ones, as it would in a broadcast.
  result<net::tensor> get(int index, tflite_form form) {
    const result<tflite_tensor> declared = file.tensor_at(index);
    TENLAY_TRY(declared.status());
    if (made_form(index).node == plan::none) TENLAY_TRY(add_constant(index, *declared));
    net::tensor& wanted = forms(index).in[static_cast<int>(form)];
    if (wanted.node != plan::none) return wanted;

    result<net::tensor> source = made_form(index);
    const net::node_facts known = model.facts(*source);
    if (known.sizes.size() > 4) return check_rank(known.sizes.size(), 4).about("input");
    if (known.sizes.size() < 4) {
      dims sizes = known.sizes;
      while (sizes.size() < 4) sizes = inserted(sizes, 0, 1);
      source = model.reshape(declared->name, *source, sizes);
      TENLAY_TRY(source.status());
    }
    const net::permute turn{form == tflite_form::image ? to_image_axes : from_image_axes};
    const result<net::tensor> other = model.add(declared->name, turn, {*source}, known.scheme);
    wanted = *other;
    return other;
  }

  /// Records a node as the maker of a tensor, if it gives what the file declares. A declared size of -1 is free.
  status set(int index, const tflite_tensor& declared, const result<net::tensor>& made, tflite_form form) {
    TENLAY_TRY(made.status());
    if (made_form(index).node != plan::none) return {errc::bad_format, "its output is also made elsewhere"};
    const net::node_facts& known = model.facts(*made);
    const dims sizes = form == tflite_form::image ? gathered(known.sizes, from_image_axes) : known.sizes;
    dims expected = declared.sizes;
    for (int axis = 0; axis < smaller(sizes.size(), expected.size()); ++axis)
      expected[axis] = expected[axis] == -1 ? sizes[axis] : expected[axis];
    TENLAY_TRY(check_shape(sizes, expected).about("its output, against what the file declares"));
    TENLAY_TRY(check_dtype(declared.type, known.type).about("its output"));
    forms(index).made_as = form;
    forms(index).in[static_cast<int>(form)] = *made;
    return {};
  }

  status add_input(int index, bool may_be_image) {
    const result<tflite_tensor> declared = file.tensor_at(index);
    TENLAY_TRY(declared.status());
    const result<net::scheme> scheme = file.scheme_of(*declared);
    TENLAY_TRY(scheme.status());
    if (!may_be_image || declared->sizes.size() != 4)
      return set(index, *declared, model.input(declared->name, declared->sizes, declared->type, *scheme),
                 tflite_form::declared);
    const dims sizes = gathered(declared->sizes, to_image_axes);
    return set(index, *declared, model.input(declared->name, sizes, declared->type, *scheme, from_image_axes),
               tflite_form::image);
  }

  status add_output(int index) {
    const result<net::tensor> found = get(index, is_image(index) ? tflite_form::image : tflite_form::declared);
    TENLAY_TRY(found.status());
    return model.output(*found, is_image(index) ? from_image_axes : dims{});
  }

  /// A vector that the network owns.
  result<any_view> new_words(std::int64_t count) noexcept {
    if (!file.in.charge(4 * count)) return file.in.failure();
    result<any_tensor> made = any_tensor::create(dtype::i32, {count}, {0});
    TENLAY_TRY(made.status());
    return model.keep(*std::move(made));
  }

  tflite_file& file;
  net::network& model;

 private:
  struct both_forms {
    net::tensor in[2];
    tflite_form made_as = tflite_form::declared;
  };

  both_forms& forms(int index) noexcept { return tensors_[static_cast<std::size_t>(index)]; }
  const both_forms& forms(int index) const noexcept { return tensors_[static_cast<std::size_t>(index)]; }
  net::tensor made_form(int index) const noexcept { return forms(index).in[static_cast<int>(forms(index).made_as)]; }

  status add_constant(int index, const tflite_tensor& declared) {
    if (declared.bytes.count == 0) return {errc::bad_format, "it reads a tensor that no earlier operator makes"};
    const result<any_const_view> values = file.values_of(declared);
    const result<net::scheme> scheme = file.scheme_of(declared);
    TENLAY_TRY(values.status());
    TENLAY_TRY(check_dtype(declared.type, dtype::i8).about("a constant input"));
    TENLAY_TRY(scheme.status());
    return set(index, declared, model.constant(declared.name, *values, *scheme), tflite_form::declared);
  }

  std::vector<both_forms> tensors_;
};

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
