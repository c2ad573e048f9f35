// Reads the networks that the ExecuTorch backend stores in a .pte. It is apart from io.hpp, since it brings in net.hpp.
#pragma once

#include <string>
#include <vector>

#include "tenlay/io/detail/blob_reader.hpp"
#include "tenlay/net.hpp"

namespace tenlay {

struct blob_network {
  net::network network;                    ///< Simplified, and with each varying size at its bound.
  std::vector<net::varying_size> varying;  ///< For `net::direct_plans`.
};

inline namespace TENLAY_ISA_KEY {

/// The weights stay in `data`, which needs an alignment of 4. It may go once `runner::create` has packed them.
/// @param explanation If given, gets the whole cause of a failure, which may quote the blob's text.
/// @return `errc::bad_format` if it is damaged, or `unsupported` for a later version. The status's `node()` is the
/// line at fault, and each node's `origin` is its line.
inline result<blob_network> read_blob(const void* data, std::size_t size, std::string* explanation = nullptr) noexcept {
  return detail::guarding_heap([&]() -> result<blob_network> {
    const auto explained = [&](const status& failure, const std::string& cause) {
      if (explanation != nullptr) *explanation = cause;
      return failure;
    };
    const result<detail::blob_header> header = detail::checked_blob_header(data, size);
    if (!header.ok()) return explained(header.status(), detail::text_of(header.status()));
    const std::string_view text(static_cast<const char*>(data) + sizeof(*header),
                                static_cast<std::size_t>(header->text_bytes));
    detail::blob_arrays arrays(static_cast<const std::byte*>(data) + sizeof(*header) + text.size(),
                               header->array_bytes);
    detail::blob_reader reader(arrays, &arrays);
    if (const std::string refusal = reader.read(text); !refusal.empty()) {
      return explained(status(errc::bad_format, "a line of the blob is refused").at_node(reader.line),
                       "line " + std::to_string(reader.line) + " of the blob, '" + reader.name + "': " + refusal);
    }
    result<net::network> model = reader.varying.empty() ? net::simplified(std::move(reader.model))
                                                        : net::simplified_for_any_sizes(std::move(reader.model));
    if (!model.ok()) return explained(model.status(), detail::text_of(model.status()));
    return blob_network{*std::move(model), std::move(reader.varying)};
  });
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
