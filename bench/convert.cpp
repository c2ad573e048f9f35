// Conversions fused with a change of layout. The limit is the slower of the two passes alone: converting with no
// change of layout, and permuting the narrower dtype.
#include <tenlay/tenlay.hpp>

#include <algorithm>
#include <random>

#include "bench/harness.hpp"
#include "support/must.hpp"
#include "support/text.hpp"

namespace {

using support::must;
using tenlay::any_tensor;
using tenlay::dims;
using tenlay::dtype;
using tenlay::index_t;

template <class T>
T one_of(const bench::workload& row, const std::string& column, const std::map<std::string, T>& choices) {
  const auto found = choices.find(support::lower_case(row.text(column)));
  if (found != choices.end()) return found->second;
  std::string message = row.where() + ": " + column + " '" + row.text(column) + "': must be one of";
  for (const auto& choice : choices) message += " " + choice.first;
  throw std::runtime_error(message);
}

enum class operation { cast, per_tensor, per_channel, camera, camera_swap };

struct convert_shape {
  explicit convert_shape(const bench::workload& row) : sizes(row.numbers("shape", 'x', 1)), where(row.where()) {
    const std::map<std::string, dtype> types{{"u8", dtype::u8},   {"i8", dtype::i8},   {"i16", dtype::i16},
                                             {"i32", dtype::i32}, {"f16", dtype::f16}, {"bf16", dtype::bf16},
                                             {"f32", dtype::f32}};
    const std::map<std::string, dims> orders{{"nchw", tenlay::nchw::axes}, {"nhwc", tenlay::nhwc::axes}};
    kind = one_of<operation>(row, "op",
                             {{"cast", operation::cast},
                              {"per_tensor", operation::per_tensor},
                              {"per_channel", operation::per_channel},
                              {"camera", operation::camera},
                              {"camera_swap", operation::camera_swap}});
    from = one_of(row, "from", types);
    to = one_of(row, "to", types);
    from_order = one_of(row, "from_order", orders);
    to_order = one_of(row, "to_order", orders);
    row.count(sizes);
    if (sizes.size() != 4) throw std::runtime_error(where + ": shape must be NxCxHxW");
    if (kind >= operation::camera &&
        (from != dtype::u8 || from_order != tenlay::nhwc::axes || sizes[0] != 1 || sizes[1] > 4)) {
      throw std::runtime_error(where + ": a camera frame is one u8 nhwc image of at most 4 channels");
    }
  }

  dims sizes, from_order, to_order;
  std::string where;
  operation kind = operation::cast;
  dtype from = dtype::u8, to = dtype::u8;
};

/// Values are small whole numbers and scales are powers of two, so every result is exact in every dtype.
class convert_problem : public bench::problem {
 public:
  explicit convert_problem(const convert_shape& shape)
      : shape_(shape),
        input_(make(shape.from, shape.from_order)),
        output_(make(shape.to, shape.to_order)),
        unmoved_(make(shape.to, shape.from_order)),
        values_(static_cast<std::size_t>(input_.view().element_count())) {
    std::mt19937 random(1);
    for (float& value : values_) value = static_cast<float>(random() % 50);
    must(tenlay::convert(logical(values_.data()), input_));
    const bool quantizes = tenlay::size_of(shape.from) > tenlay::size_of(shape.to);
    for (index_t c = 0; c < shape.sizes[1]; ++c) {
      factors_.push_back(shape.kind == operation::cast || (shape.kind != operation::per_tensor && c % 2 == 1) ? 1.0F
                                                                                                              : 2.0F);
      scales_.push_back(quantizes ? 1 / factors_.back() : factors_.back());
    }
  }

  double work() const override { return static_cast<double>(values_.size()); }

  bench::prepared prepare(const std::string& contender) override {
    if (contender == "tenlay") return {[this] { must(run_into(output_), shape_.where); }, ""};
    if (contender == "convert alone") return {[this] { must(run_into(unmoved_), shape_.where); }, ""};
    const dtype narrower = tenlay::size_of(shape_.from) < tenlay::size_of(shape_.to) ? shape_.from : shape_.to;
    const auto from =
        must(tenlay::any_view::from_dim_order(input_.view().data(), narrower, shape_.sizes, shape_.from_order));
    const auto to =
        must(tenlay::any_view::from_dim_order(output_.view().data(), narrower, shape_.sizes, shape_.to_order));
    return {[=] { must(tenlay::copy(from, to)); }, ""};
  }

  void clear_output() override {
    std::memset(output_.view().data(), 0, values_.size() * static_cast<std::size_t>(tenlay::size_of(shape_.to)));
  }

  bool output_is_right() const override {
    std::vector<float> got(values_.size());
    must(tenlay::convert(output_, logical(got.data())));
    const auto area = static_cast<std::size_t>(shape_.sizes[2] * shape_.sizes[3]);
    for (std::size_t i = 0; i < got.size(); ++i) {
      const std::size_t c = i / area % factors_.size();
      const std::size_t from = shape_.kind == operation::camera_swap && c < 3 ? (2 - c) * area + i % area : i;
      if (got[i] != values_[from] * factors_[c]) return false;
    }
    return true;
  }

 private:
  any_tensor make(dtype type, const dims& order) const { return must(any_tensor::create(type, shape_.sizes, order)); }

  tenlay::any_view logical(float* data) const {
    return must(tenlay::any_view::from_dim_order(data, dtype::f32, shape_.sizes, tenlay::nchw::axes));
  }

  tenlay::status run_into(const tenlay::any_view& output) const {
    if (shape_.kind == operation::cast) return tenlay::convert(input_, output);
    if (shape_.kind >= operation::camera) {
      const dims& sizes = shape_.sizes;
      tenlay::normalization how;
      std::copy(factors_.begin(), factors_.end(), how.scale);
      how.swap_red_blue = shape_.kind == operation::camera_swap;
      return tenlay::normalize(
          {static_cast<const std::uint8_t*>(input_.view().data()), sizes[2], sizes[3], sizes[1], sizes[3] * sizes[1]},
          how, output);
    }
    const auto scheme = shape_.kind == operation::per_tensor
                            ? tenlay::quantization::per_tensor(scales_[0])
                            : tenlay::quantization::per_channel(
                                  1, tenlay::make_view<tenlay::contiguous<1>>(scales_.data(), scales_.size()));
    return tenlay::size_of(shape_.from) > tenlay::size_of(shape_.to) ? tenlay::quantize(input_, scheme, output)
                                                                     : tenlay::dequantize(input_, scheme, output);
  }

  convert_shape shape_;
  any_tensor input_, output_, unmoved_;
  std::vector<float> values_, factors_, scales_;
};

}  // namespace

int main(int argc, char** argv) {
  using bench::role;
  return bench::run(argc, argv, [] {
    return bench::family{"convert",
                         "10^9 elements/s",
                         {{"tenlay", role::ours}, {"convert alone", role::limit}, {"permute alone", role::limit}},
                         bench::parse_as<convert_shape, convert_problem>};
  });
}
