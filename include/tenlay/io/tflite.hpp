// Reads TensorFlow Lite models. It is apart from io.hpp, since it brings in net.hpp.
#pragma once

#include "tenlay/io/detail/tflite_reader.hpp"
#include "tenlay/net.hpp"

namespace tenlay {
inline namespace TENLAY_ISA_KEY {

/// Reads an int8, uint8 or float32 model into a `simplified` network. On integers that gives TensorFlow Lite Micro's
/// results, bit for bit. Float layers compute in fp32, also where their weights are stored as f16 or int8.
/// Its inputs and outputs have the file's order, sizes and dtypes. The weights stay in `data`, which may have any
/// alignment and must outlive the network.
/// @return `errc::bad_format` or another cause if it is damaged, or `unsupported`. The status's `node()` is the index
/// of the file's operator, and so is each node's `origin`.
inline result<net::network> read_tflite(const void* data, std::size_t size,
                                        const tflite_options& options = {}) noexcept {
  return detail::guarding_heap([&] { return detail::read_tflite_into({}, data, size, options); });
}

/// The same from a file, whose bytes the network then owns.
inline result<net::network> read_tflite(const char* path, const tflite_options& options = {}) noexcept {
  return detail::guarding_heap([&]() -> result<net::network> {
    result<any_tensor> bytes = detail::bytes_of_tflite(path);
    TENLAY_TRY(bytes.status());
    const auto size = static_cast<std::size_t>(bytes->view().element_count());
    net::network model;
    const result<any_view> kept = model.keep(*std::move(bytes));
    TENLAY_TRY(kept.status());
    return detail::read_tflite_into(std::move(model), kept->data(), size, options);
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
