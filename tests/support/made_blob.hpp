// Blobs as docs/executorch.md describes them.
#pragma once

#include <tenlay/core/detail/checksum.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace testing {

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// Gives a blob the checksum of what it now holds. @pre it has 16 bytes.
inline std::string sealed(std::string blob) {
  const std::uint64_t sum = tenlay::detail::checksum(reinterpret_cast<const std::byte*>(&blob[16]), blob.size() - 16);
  return blob.replace(8, 8, bytes_of<std::uint64_t>({sum}));
}

/// @param lines All but the first.
inline std::string made_blob(const std::string& lines, const std::vector<std::string>& arrays = {}) {
  std::string text = "tenlay network 1\n" + lines;
  text.resize((text.size() + 32 + 63) / 64 * 64 - 32, ' ');
  std::string data;
  for (const std::string& next : arrays) data.append(-data.size() % 64, '\0').append(next);
  return sealed("TLAY" + bytes_of<std::uint32_t>({1}) + bytes_of<std::uint64_t>({0, text.size(), data.size()}) + text +
                data);
}

/// Sums each of up to 4 rows by five kinds of weights, of which the first adds 100 and the last 1000. Its second output
/// is all the rows but the first.
inline std::string blob_of_row_sums() {
  return made_blob(
      "array f.weights dtype=f32 sizes=1,16\narray f.bias dtype=f32 sizes=1\narray b.weights dtype=bf16 sizes=1,16\n"
      "array e.weights dtype=i8 sizes=1,16\narray e.scales dtype=f32 sizes=1\narray n.weights dtype=u8 sizes=1,8\n"
      "array n.scales dtype=bf16 sizes=1,1\narray i.weights dtype=i8 sizes=1,16\narray i.scales dtype=f32 sizes=1\n"
      "array k dtype=f32 sizes=1\n"
      "input x sizes=4,16\nlinear f x channels=1\n"
      "convert narrow x dtype=bf16\nlinear b narrow channels=1 weights=bf16\nconvert wide b\n"
      "linear e x channels=1 weights=int8\nlinear n x channels=1 weights=int4 group=16\n"
      "quantize q x scale=1 zero_point=-128\nlinear i q channels=1 scale=4 rounding=fp32\ndequantize d i\n"
      "constant k sizes=1 dtype=f32\nadd more d k\n"
      "concatenate all f wide e n more\nreshape flat all sizes=20\nslice rest x starts=1,0 sizes=3,16\n"
      "output flat\noutput rest\n"
      "vary x axis=0\nvary flat axis=0 integer=0\nvary rest axis=0 input_axis=0 offset=-1\n",
      {bytes_of(std::vector<float>(16, 1)), bytes_of<float>({100}), bytes_of(std::vector<std::uint16_t>(16, 0x3F80)),
       std::string(16, 2), bytes_of<float>({0.5F}), std::string(8, '\xCC'), bytes_of<std::uint16_t>({0x3E80}),
       std::string(16, 1), bytes_of<float>({1}), bytes_of<float>({1000})});
}

}  // namespace testing
