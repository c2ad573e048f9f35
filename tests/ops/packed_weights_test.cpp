// Saving a layer's packed weights, and mapping them again.
#include <tenlay/ops/conv1d_s8.hpp>
#include <tenlay/ops/dynamic_linear.hpp>
#include <tenlay/ops/linear_bf16.hpp>
#include <tenlay/ops/linear_s8.hpp>

#include "tests/support/conv_case.hpp"
#include "tests/support/expect.hpp"
#include "tests/support/floats.hpp"
#include "tests/support/tiers.hpp"

using namespace tenlay;
using namespace testing;

namespace {

struct operands {
  operands() {
    nibbles.fill_with_noise(random);
    bytes.fill_with_noise(random);
  }

  random_source random{50};
  test_tensor weights = float_tensor(dtype::bf16, dense({5, 64}), fractions(random, 320));
  test_tensor nibbles{dtype::u8, dense({5, 32})};
  test_tensor bytes{dtype::i8, dense({5, 64})};
  test_tensor group_scales = float_tensor(dtype::bf16, dense({5, 2}), floats(10, 0.1F));
  test_tensor row_scales = test_tensor::vector(floats(5, 0.01F));
  test_tensor bias = test_tensor::vector(fractions(random, 5));
  test_tensor x = float_tensor(dtype::bf16, dense({3, 64}), fractions(random, 192));
};

fenced_bytes saved(packed_weights weights) {
  fenced_bytes copy((weights.size + 3) / 4 * 4);
  if (weights.data != nullptr) std::memcpy(copy.data(), weights.data, weights.size);
  return copy;
}

/// @param create Takes the storage.
template <class Create>
void check_saved_and_mapped(const test_tensor& x, const Create& create) {
  const fenced_bytes memory(1 << 16);
  const auto original = must(create(memory.as<storage>()));
  const test_tensor expected(dtype::f32, dense({3, 5}));
  must(original.run(x, expected));
  const fenced_bytes file = saved(original.packed());

  std::memset(memory.data(), 1, memory.size());
  const auto mapped = must(original.from_packed(file.as<packed_weights>()));
  const test_tensor y(dtype::f32, dense({3, 5}));
  must(mapped.run(x, y));
  CHECK(floats_in(y) == floats_in(expected));
  CHECK(mapped.packed().data == file.data());

  // Nothing that the storage held before is saved.
  const packed_weights again = must(create(memory.as<storage>())).packed();
  CHECK(std::memcmp(again.data, file.data(), again.size) == 0);
  CHECK_REFUSED(original.from_packed({file.data(), again.size - 1}), bad_format, "cut short, or damaged: repack");
}

}  // namespace

TEST_CASE("saved weights give the same results, with their bias and clamp") {
  const operands given;
  const float_range clamp{-1, 1.5F};
  for_each_tier(family::gemm, [&](const tier& /*current*/) {
    check_saved_and_mapped(
        given.x, [&](storage memory) { return linear_bf16::create(given.weights, given.bias, clamp, memory); });
  });
  for_each_tier(family::dynamic, [&](const tier& /*current*/) {
    check_saved_and_mapped(given.x, [&](storage memory) {
      return linear_8da4w::create(given.nibbles, given.group_scales, given.bias, clamp, memory);
    });
    check_saved_and_mapped(given.x, [&](storage memory) {
      return linear_8da8w::create(given.bytes, given.row_scales, given.bias, clamp, memory);
    });
  });
  CHECK(must(linear_bf16::create_in_place(given.weights)).packed().size == 0);
}

TEST_CASE("a saved convolution gives the same results, with its parameters") {
  random_source random(51);
  const conv2d_params padded{{1, 1}, {1, 1}, {1, 1, 1, 1}};
  for (conv_case conv : {conv_case{{1, 9, 7, 8}, {20, 9, 3, 3}, {}, {}, padded},
                         conv_case{{1, 20, 7, 8}, {20, 1, 3, 3}, {}, {}, {{2, 2}, {1, 1}, {0, 1, 1, 0}, 20}},
                         conv_case{{2, 6, 7, 8}, {4, 3, 2, 3}, {}, {}, {{1, 2}, {2, 1}, {}, 2}}}) {
    randomize_values(conv, random);
    conv.rule = rounding::single_rounding;
    conv.bias.resize(static_cast<std::size_t>(conv.weight_sizes[0]));
    conv.bias[1] = INT32_MAX;
    const test_tensor multipliers = test_tensor::vector(conv.multipliers);
    const test_tensor shifts = test_tensor::vector(conv.shifts);
    for_each_tier(family::conv, [&](const tier& /*current*/) {
      const auto pack = [&](int stray) {
        const fenced_bytes memory(1 << 16);
        std::memset(memory.data(), stray, memory.size());
        const conv2d_s8 original = must(
            conv2d_s8::create(test_tensor::of(dense(conv.weight_sizes), conv.weights), test_tensor::vector(conv.bias),
                              requantization::single_rounding(multipliers, shifts), conv.params, memory.as<storage>()));
        return saved(original.packed());
      };
      const fenced_bytes file = pack(1);
      CHECK(std::memcmp(pack(2).data(), file.data(), file.size()) == 0);
      const test_tensor y(dtype::i8, dense(conv.output_sizes()));
      must(must(conv2d_s8::from_packed(file.as<packed_weights>()))
               .run(test_tensor::of(dense(conv.input_sizes), conv.input), y));
      CHECK((y.values<std::int8_t>() == conv.expected()));
      CHECK_REFUSED(linear_s8::from_packed(file.as<packed_weights>()), bad_format, "another kind of layer");
      CHECK_REFUSED(conv1d_s8::from_packed(file.as<packed_weights>()), bad_format, "another kind of layer");
    });
  }
}

TEST_CASE("weights from another kernel, layer or version must be repacked") {
  const operands given;
  std::vector<fenced_bytes> files;
  for_each_tier(family::gemm, [&](const tier& current) {
    if (current.emulated) return;
    for (const fenced_bytes& file : files) {
      CHECK_REFUSED(linear_bf16::from_packed(file.as<packed_weights>()), bad_format, "another CPU");
    }
    files.push_back(saved(must(linear_bf16::create(given.weights)).packed()));
  });

  const fenced_bytes file = saved(must(linear_8da4w::create(given.nibbles, given.group_scales)).packed());
  CHECK_REFUSED(linear_8da8w::from_packed(file.as<packed_weights>()), bad_format, "another kind of layer: repack");
  CHECK_REFUSED(linear_8da4w::from_packed({}), bad_format, "not tenlay's");
  CHECK_REFUSED(linear_8da4w::from_packed({file.data() + 1, file.size() - 1}), misaligned, "packed weights");
  file.data()[offsetof(detail::packed_label, library)] ^= 1U;
  CHECK_REFUSED(linear_8da4w::from_packed(file.as<packed_weights>()), bad_format, "another version of tenlay: repack");
}

TEST_CASE("saved weights with any changed bit, or a zeroed tail, are refused") {
  const operands given;
  const auto damage = [&](const auto& original) {
    const fenced_bytes file = saved(original.packed());
    const std::size_t size = original.packed().size;
    const auto code = [&] { return original.from_packed(file.as<packed_weights>()).status().code(); };
    for (std::size_t bit = 0; bit < 8 * size; bit += bit < 8 * sizeof(detail::packed_label) ? 1 : 7) {
      file.data()[bit / 8] ^= static_cast<unsigned char>(1U << bit % 8);
      CAPTURE(bit);
      REQUIRE(code() == errc::bad_format);
      file.data()[bit / 8] ^= static_cast<unsigned char>(1U << bit % 8);
    }
    CHECK(code() == errc::ok);
    std::memset(file.data() + size / 2, 0, size / 2);
    CHECK_REFUSED(original.from_packed(file.as<packed_weights>()), bad_format, "damaged: repack the weights");
  };
  damage(must(linear_bf16::create(given.weights)));
  damage(must(linear_8da4w::create(given.nibbles, given.group_scales)));
  damage(must(linear_8da4w::create(given.nibbles, float_tensor(dtype::bf16, dense({5, 4}), floats(20, -0.1F)))));
  damage(must(linear_8da8w::create(given.bytes, given.row_scales)));
  const auto scaling = requantization::fp32(given.row_scales);
  damage(must(linear_s8::create(given.bytes, no_bias, scaling, {})));
  damage(must(conv1d_s8::create(test_tensor(dtype::i8, dense({5, 4, 3})), no_bias, scaling, {})));
}
