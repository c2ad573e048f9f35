// Writes small .tflite files.
#pragma once

#include <tenlay/io/detail/flat_writer.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace testing::tflite {

using integers = std::vector<std::int64_t>;

// The schema's codes.
enum type_code { f32 = 0, f16 = 1, i32 = 2, u8 = 3, i8 = 9 };
enum operator_code {
  add = 0,
  average_pool = 1,
  concatenation = 2,
  conv = 3,
  depthwise = 4,
  dequantize = 6,
  fully_connected = 9,
  logistic = 14,
  max_pool = 17,
  mul = 18,
  reshape = 22,
  softmax = 25,
  custom = 32,
  pad = 34,
  batch_to_space = 37,
  space_to_batch = 38,
  transpose = 39,
  mean = 40,
  strided_slice = 45,
  arg_max = 56,
  sin = 66,
  tile = 69,
  shape = 77,
  pack = 83,
  resize_nearest = 97,
};
enum padding_code { same, valid };
enum activation_code { no_activation, relu, relu_1, relu_6 };

struct tensor {
  integers sizes;
  std::vector<float> scales{1};
  integers zero_points{0};
  integers values{};  // Of a constant.
  type_code type = i8;
  int scale_axis = 0;
  std::string name{};
};

/// With no values, an activation.
inline tensor floats_of(const integers& sizes, const std::vector<float>& values = {}) {
  tensor made{sizes, {}, {}, {}, f32};
  for (const float value : values) made.values.push_back(__builtin_bit_cast(std::int32_t, value));
  return made;
}

inline tensor int32_constant(const integers& sizes, const integers& values) { return {sizes, {}, {}, values, i32}; }

struct operation {
  operator_code code;
  integers inputs;
  std::int64_t output;
  int options_type = 0;
  integers options{};  // In the order of their ids.
  std::string custom_name{};
};

struct model {
  std::vector<tensor> tensors;
  std::vector<operation> operations;
  integers inputs, outputs;

  std::string bytes() const {
    tenlay::detail::flat_writer out("TFL3");
    const auto root = out.table(0, {3, 0, 0, 0, 0});
    const auto codes = out.references(root[1], operations.size());
    const auto buffers = out.references(root[4], tensors.size() + 1);
    const auto graph = out.table(out.references(root[2], 1)[0], {0, 0, 0, 0});
    const auto tensor_list = out.references(graph[0], tensors.size());
    const auto operator_list = out.references(graph[3], operations.size());
    out.numbers(graph[1], inputs, 4);
    out.numbers(graph[2], outputs, 4);
    out.table(buffers[0], {});
    for (std::size_t i = 0; i < tensors.size(); ++i) write(out, tensor_list[i], buffers[i + 1], i + 1, tensors[i]);
    for (std::size_t i = 0; i < operations.size(); ++i) write(out, operator_list[i], codes[i], i, operations[i]);
    return out.bytes();
  }

 private:
  static void write(tenlay::detail::flat_writer& out, std::int64_t place, std::int64_t buffer_place, std::size_t buffer,
                    const tensor& given) {
    const auto fields = out.table(place, {0, given.type, static_cast<std::int64_t>(buffer), 0, 0});
    out.numbers(fields[0], given.sizes, 4);
    out.string(fields[3], given.name);
    const auto quantized = out.table(fields[4], {0, 0, 0, 0, 0, 0, given.scale_axis});
    integers scale_bits;
    for (const float scale : given.scales) scale_bits.push_back(__builtin_bit_cast(std::int32_t, scale));
    out.numbers(quantized[2], scale_bits, 4);
    out.numbers(quantized[3], given.zero_points, 8);
    integers stored;
    for (const std::int64_t value : given.values) {
      for (int byte = 0; byte < (given.type == i32 || given.type == f32 ? 4 : given.type == f16 ? 2 : 1); ++byte)
        stored.push_back(value >> (8 * byte));
    }
    out.numbers(out.table(buffer_place, {0})[0], stored, 1);
  }

  static void write(tenlay::detail::flat_writer& out, std::int64_t place, std::int64_t code_place, std::size_t code,
                    const operation& given) {
    out.string(out.table(code_place, {given.code, 0})[1], given.custom_name);
    const auto fields = out.table(place, {static_cast<std::int64_t>(code), 0, 0, given.options_type, 0});
    out.numbers(fields[1], given.inputs, 4);
    out.numbers(fields[2], integers{given.output}, 4);
    integers all = given.options;
    all.resize(7, given.code == conv || given.code == depthwise ? 1 : 0);  // The rest of those are dilations.
    out.table(fields[4], {all[0], all[1], all[2], all[3], all[4], all[5], all[6]});
  }
};

/// A classifier with a residual branch, and most of the operators that can be read.
inline model small_classifier() {
  const auto ramp = [](std::size_t count) {
    integers values;
    while (values.size() < count) values.push_back(static_cast<std::int64_t>(values.size() * 37 % 23) - 11);
    return values;
  };
  constexpr std::int64_t one = 0x3F800000;
  return {{{{1, 6, 5, 3}, {0.5F}, {-3}, {}, i8, 0, "image"},
           {{4, 3, 3, 3}, {0.01F, 0.02F, 0, 0.03F}, {0, 0, 0, 0}, ramp(108)},
           int32_constant({4}, {100, -200, 1 << 30, 7}),
           {{1, 3, 3, 4}, {0.25F}, {-100}, {}, i8, 0, "<b>\x1B;,/"},
           {{1, 3, 3, 4}, {0.02F}, {0}, ramp(36), i8, 3},
           {{1, 3, 3, 4}, {0.5F}, {5}, {}, i8, 0, "twice"},
           {{1, 3, 3, 4}, {0.75F}, {-20}, {}, i8, 0, "twice"},
           {{1, 2, 2, 4}, {0.75F}, {-20}},
           {{3, 16}, {0.01F}, {0}, ramp(48)},
           {{1, 3}, {0.125F}, {0}},
           {{1, 3}, {1.0F / 256}, {-128}}},
          {{conv, {0, 1, 2}, 3, 1, {same, 2, 2, relu}},
           {depthwise, {3, 4, -1}, 5, 2, {same, 1, 1, 1, no_activation}},
           {add, {3, 5}, 6, 11, {no_activation}},
           {average_pool, {6}, 7, 5, {valid, 1, 1, 2, 2, no_activation}},
           {fully_connected, {7, 8}, 9, 8, {no_activation}},
           {softmax, {9}, 10, 9, {one}}},
          {0},
          {10, 6}};
}

}  // namespace testing::tflite
