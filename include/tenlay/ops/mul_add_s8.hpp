#pragma once

#include "tenlay/ops/add_s8.hpp"
#include "tenlay/ops/mul_s8.hpp"

namespace tenlay {

struct mul_add_params {
  binary_params product;
  binary_params sum;  ///< Its `a` is the product.
};

/// a * b + c in one pass over memory, with the result of `mul_s8` and then `add_s8`. All three broadcast.
class mul_add_s8 : public detail::weightless<mul_add_s8, mul_add_params> {
 public:
  TENLAY_KEYED static constexpr result<mul_add_s8> create(const mul_add_params& params,
                                                          storage /*memory*/ = {}) noexcept {
    const result<mul_s8> product = mul_s8::create(params.product);
    const result<add_s8> sum = add_s8::create(params.sum);
    TENLAY_TRY(product.status());
    TENLAY_TRY(sum.status());
    mul_add_s8 made;
    made.product_ = *product;
    made.sum_ = *sum;
    return made;
  }

  TENLAY_KEYED constexpr result<dims> output_sizes(const dims& a_sizes, const dims& b_sizes,
                                                   const dims& c_sizes) const noexcept {
    const result<dims> product = product_.output_sizes(a_sizes, b_sizes);
    TENLAY_TRY(product.status());
    const result<dims> sizes = sum_.output_sizes(*product, c_sizes);
    TENLAY_TRY(sizes.status().about("c"));
    return sizes;
  }

  /// The output may be the same view as a or b. Never allocates. A call that fails writes nothing.
  TENLAY_KEYED status run(const any_const_view& a, const any_const_view& b, const any_const_view& c,
                          const any_view& output, const executor& threads = {}) const noexcept {
    TENLAY_TRY(detail::check_int8_tensor(a).about("a"));
    TENLAY_TRY(detail::check_int8_tensor(b).about("b"));
    TENLAY_TRY(detail::check_int8_tensor(c).about("c"));
    TENLAY_TRY(detail::check_output(output, output_sizes(a.sizes(), b.sizes(), c.sizes())));
    if (detail::has_no_elements(output.sizes())) return {};
    for (const any_const_view* const input : {&a, &b}) TENLAY_TRY(detail::check_operand(*input, output));
    TENLAY_TRY(detail::check_separate(c, output).about("output"));
    run(detail::unchecked, a, b, c, output, threads);
    return {};
  }

  /// For a runner, whose network and plan made the checks.
  TENLAY_KEYED void run(detail::unchecked_t /*tag*/, const any_const_view& a, const any_const_view& b,
                        const any_const_view& c, const any_const_view& output, const executor& threads) const noexcept {
    detail::run_map({product_.stage(), sum_.stage(), {&a, &b, &c, &output}}, threads);
  }

  /// That of the product.
  TENLAY_KEYED std::string_view kernel_name() const noexcept { return product_.kernel_name(); }

  /// An operator that refuses to run.
  TENLAY_KEYED constexpr mul_add_s8() noexcept = default;

 private:
  mul_s8 product_;
  add_s8 sum_;
};

}  // namespace tenlay
