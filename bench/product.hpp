// What the benchmarks of floating-point matrix products share.
#pragma once

#include <tenlay/tenlay.hpp>

#include "bench/harness.hpp"
#include "bench/operator_run.hpp"
#include "support/must.hpp"

namespace bench {

struct product_shape {
  explicit product_shape(const workload& row);

  tenlay::index_t m, n, k;
};

template <class T>
struct matrix {
  matrix(tenlay::index_t rows, tenlay::index_t columns)
      : values(static_cast<std::size_t>(rows * columns)), at(values.data(), rows, columns) {}

  array<T> values;
  tenlay::view<T, tenlay::dextents<2>> at;
};

/// c = a * b. A contender whose name ends in "cold" takes its weights from memory, by cycling through more copies than
/// the caches hold. It runs only where a has one row.
class product_problem : public problem {
 public:
  double work() const override;
  void clear_output() override;
  /// Every element must have been written. A thousand of them are compared with a sum in double.
  bool output_is_right() const override;

 protected:
  explicit product_problem(const product_shape& shape);

  /// How many copies of weights of this size the contender needs. 0 if it does not run.
  std::size_t copies_for(const std::string& contender, std::size_t bytes) const;

  /// @param create Returns the result of creating one copy of the layer.
  template <class Create>
  prepared run_layers(const std::string& contender, std::size_t bytes, const tenlay::any_const_view& x,
                      const Create& create) {
    std::vector<decltype(support::must(create()))> layers(copies_for(contender, bytes));
    for (auto& layer : layers) layer = support::must(create());
    return run_in_turn(contender, std::move(layers), x, c_.at);
  }

  prepared run_packed_bf16(const std::string& contender);
  prepared run_onednn(const std::string& contender);
  prepared read(const std::string& contender, std::size_t bytes) const;
  std::size_t bf16_bytes() const { return b_.values.size() * sizeof(tenlay::bf16); }

  // NOLINTBEGIN(misc-non-private-member-variables-in-classes): each benchmark fills them in its own way.
  product_shape shape_;
  matrix<tenlay::bf16> a_, b_;
  matrix<float> c_;
  // NOLINTEND(misc-non-private-member-variables-in-classes)
};

}  // namespace bench
