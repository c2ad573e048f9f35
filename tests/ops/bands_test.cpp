#include <tenlay/layout.hpp>
#include <tenlay/ops.hpp>

#include <vector>

#include "tests/support/expect.hpp"
#include "tests/support/random.hpp"

using namespace tenlay;
using namespace testing;

namespace {

struct random_image {
  random_image(const dims& sizes, random_source& random)
      : values(static_cast<std::size_t>(detail::saturating_count(sizes))) {
    for (std::int8_t& value : values) value = static_cast<std::int8_t>(random.between(-128, 127));
    all = must(any_view::from_dim_order(values.data(), dtype::i8, sizes, channels_last_order(4)));
  }

  any_view rows(row_span some) const { return must(slice(all, 2, some.first, some.end())); }

  std::vector<std::int8_t> values;
  any_view all;
};

/// Bands of any height give what one call does, and wrong ones are refused.
template <class Operator>
void check_bands(const Operator& made, const dims& sizes, random_source& random) {
  const result<dims> output_sizes = made.output_sizes(sizes);
  if (!output_sizes.ok()) return;
  const random_image input(sizes, random);
  const random_image whole(*output_sizes, random);
  const random_image banded(*output_sizes, random);
  must(made.run(input.all, whole.all));

  const auto input_height = static_cast<index_t>(sizes[2]);
  const index_t height = whole.all.size(2);
  for (row_span rows{0, 0}; rows.end() < height;) {
    rows = {rows.end(), static_cast<index_t>(random.between(1, std::min<index_t>(3, height - rows.end())))};
    const row_span read = made.input_rows(rows, input_height);
    std::vector<std::byte> memory;
    if constexpr (std::is_same_v<Operator, conv2d_s8>)
      memory.resize(made.scratch_bytes_for_rows(banded.rows(rows).sizes()));
    const scratch room{memory.data(), memory.size()};
    must(made.run_rows(input.rows(read), banded.rows(rows), {rows.first, input_height}, room));
    CHECK_REFUSED(made.run_rows(input.rows(read), banded.rows(rows), {height - rows.count + 1, input_height}, room),
                  out_of_range, "the band");
    if (read.count < input_height)
      CHECK_REFUSED(made.run_rows(input.all, banded.rows(rows), {rows.first, input_height}, room), shape_mismatch,
                    "input");
  }
  CHECK(banded.values == whole.values);
}

}  // namespace

TEST_CASE("convolutions, pools and resizes run on bands of rows") {
  random_source random(21);
  const auto pick = [&](index_t low, index_t high) { return static_cast<index_t>(random.between(low, high)); };
  static constexpr std::int32_t factor[] = {1 << 30, -7};
  const auto scaling = requantization::double_rounding(view<const std::int32_t, extents<1>>(factor),
                                                       view<const std::int32_t, extents<1>>(factor + 1));
  for (int round = 0; round < 150; ++round) {
    CAPTURE(round);
    const index_t channels = pick(1, 18);
    const dims sizes{pick(1, 2), channels, pick(1, 12), pick(3, 7)};
    const size2d kernel{pick(1, 4), pick(1, 3)};
    const size2d stride{pick(1, 3), pick(1, 2)};
    const index_t groups = round % 2 == 0 ? channels : 1;
    const random_image weights({channels, channels / groups, kernel.height, kernel.width}, random);
    const conv2d_params params{stride, {pick(1, 2), 1}, {pick(0, 5), 1, pick(0, 5), 0}, groups, -9};
    check_bands(must(conv2d_s8::create(weights.all, no_bias, scaling, params)), sizes, random);

    const pool2d_params window{
        kernel,      stride,          {pick(0, kernel.height - 1), 0, pick(0, kernel.height - 1), 0},
        {-128, 127}, pick(0, 1) == 0, pick(0, 1) == 0,
        11};
    check_bands(must(avg_pool2d_s8::create(window)), sizes, random);
    check_bands(must(max_pool2d_s8::create(window)), sizes, random);
    check_bands(must(resize_s8::create({{pick(1, 20), pick(1, 9)}, interpolation(pick(0, 1)), sampling(pick(0, 2))})),
                sizes, random);
  }
}

TEST_CASE("a mean takes an image a band at a time") {
  random_source random(22);
  const random_image input({2, 70, 7, 5}, random);
  const random_image whole({2, 70, 1, 1}, random);
  const random_image banded({2, 70, 1, 1}, random);
  const reduce_s8 mean = must(reduce_s8::create({reduction::mean, {2, 3}, true, 1, -20, 0.2, 4}));
  must(mean.run(input.all, whole.all));
  std::int32_t totals[140];
  for (const row_span rows : {row_span{0, 3}, {3, 1}, {4, 3}})
    must(mean.run_rows(input.rows(rows), banded.all, {rows.first, 7}, {totals, sizeof(totals)}));
  CHECK(banded.values == whole.values);

  CHECK_REFUSED(mean.run_rows(input.all, banded.all, {0, 7}, {totals, sizeof(totals) - 1}), short_buffer, "");
  CHECK_REFUSED(mean.run_rows(input.all, banded.all, {1, 7}, {totals, sizeof(totals)}), out_of_range, "the band");
  const reduce_s8 largest = must(reduce_s8::create({reduction::maximum, {2, 3}}));
  CHECK_REFUSED(largest.run_rows(input.all, banded.all, {0, 7}, {totals, sizeof(totals)}), unsupported,
                "a mean or a sum");
}
