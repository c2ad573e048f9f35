// GGUF files, written from the format's description.
#pragma once

#include <tenlay/core/f16.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tests/support/random.hpp"

namespace testing::gguf {

enum type : std::uint32_t { f32 = 0, f16 = 1, q4_0 = 2, q4_1 = 3, q8_0 = 8, q6_k = 14, bf16 = 30 };

template <class T>
std::string raw(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}
inline std::string counted(const std::string& text) { return raw<std::uint64_t>(text.size()) + text; }

/// Each is a type's number, and then a value.
inline std::string integer(std::uint32_t value) { return raw(4U) + raw(value); }
inline std::string real(float value) { return raw(6U) + raw(value); }
inline std::string text(const std::string& value) { return raw(8U) + counted(value); }

struct tensor {
  std::uint32_t type;
  std::vector<std::int64_t> sizes;  // Outermost first.
  std::string bytes{};
  std::vector<double> values{};  // What those stand for.
};

inline void add_block(random_source& random, double reach, tensor& made) {
  const auto factor = [&](double most) {
    const tenlay::f16 value(static_cast<float>(most * random.between(50, 100) / random.pick({100, -100})));
    made.bytes += raw(value);
    return static_cast<double>(static_cast<float>(value));
  };
  const double scale = factor(reach / (made.type == q8_0 ? 128 : 8));
  const double least = made.type == q4_1 ? factor(reach) : made.type == q4_0 ? -8 * scale : 0;
  int integers[32];
  for (int& next : integers)
    made.values.push_back(least +
                          scale * (next = made.type == q8_0 ? random.between(-128, 127) : random.between(0, 15)));
  for (int i = 0; i < (made.type == q8_0 ? 32 : 16); ++i)
    made.bytes += static_cast<char>(made.type == q8_0 ? integers[i] : integers[i] + 16 * integers[i + 16]);
}

/// @param reach About the largest distance of a value from `centre`, which only floats can have.
inline tensor random_tensor(random_source& random, type kind, const std::vector<std::int64_t>& sizes, double reach = 1,
                            double centre = 0) {
  tensor made{kind, sizes};
  std::size_t count = 1;
  for (const std::int64_t size : sizes) count *= static_cast<std::size_t>(size);
  while (made.values.size() < count) {
    if (kind == q4_0 || kind == q4_1 || kind == q8_0) {
      add_block(random, reach, made);
      continue;
    }
    const auto value = static_cast<float>(made.values.emplace_back(centre + reach * random.between(-64, 64) / 64));
    made.bytes += kind == f16 ? raw(tenlay::f16(value)) : raw(value).substr(kind == bf16 ? 2 : 0);
  }
  return made;
}

struct file {
  std::map<std::string, std::string> values;
  std::map<std::string, tensor> tensors;

  std::string bytes(std::size_t alignment = 32) const {
    const auto aligned = [&](const std::string& part) {
      return part + std::string((alignment - part.size() % alignment) % alignment, '\0');
    };
    std::string head = "GGUF" + raw(3U) + raw<std::uint64_t>(tensors.size()) + raw<std::uint64_t>(values.size());
    for (const auto& [name, value] : values) head += counted(name) + value;
    std::string data;
    for (const auto& [name, next] : tensors) {
      data = aligned(data);
      head += counted(name) + raw(static_cast<std::uint32_t>(next.sizes.size()));
      for (auto size = next.sizes.rbegin(); size != next.sizes.rend(); ++size) head += raw(*size);
      head += raw(next.type) + raw<std::uint64_t>(data.size());
      data += next.bytes;
    }
    return aligned(head) + data;
  }
};

/// With a value of each kind, and a tensor of each type, named by its number.
inline file sampler() {
  random_source random(97);
  const std::string words = raw(8U) + raw<std::uint64_t>(2) + counted("a") + counted("bc");
  file made{{{"count", integer(7)},
             {"real", real(0.5F)},
             {"name", text("tiny")},
             {"signed", raw(3U) + raw<std::int16_t>(-2)},
             {"huge", raw(10U) + raw(UINT64_MAX)},
             {"lists", raw(9U) + raw(9U) + raw<std::uint64_t>(2) + words + raw(0U) + raw<std::uint64_t>(1) + "x"}},
            {}};
  for (const type kind : {f32, f16, bf16, q4_0, q4_1, q8_0})
    made.tensors[std::to_string(kind)] = random_tensor(random, kind, {3, 64});
  return made;
}

}  // namespace testing::gguf
