// The library's own checks, which the ExecuTorch partitioner asks in place of having rules of its own.
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <tenlay/io/blob.hpp>

#include "examples/python/native/bindings.hpp"
#include "examples/python/native/reports.hpp"
#include "support/must.hpp"

namespace python {
namespace {

namespace net = tenlay::net;
using support::must;

void check(const net::network& model, const tenlay::status& outcome) {
  if (outcome.node() == tenlay::status::none) return must(outcome);
  must(outcome.at_node(tenlay::plan::none),
       "'" + std::string(model.nodes()[static_cast<int>(outcome.node())].name) + "'");
}

nb::list outputs_of_text(std::string_view text) {
  tenlay::detail::stand_in_arrays nothing;
  tenlay::detail::blob_reader reader(nothing, nullptr);
  if (const std::string refusal = reader.read(text); !refusal.empty()) throw std::runtime_error(refusal);
  must(net::runner::storage_bytes(reader.model).status().at_node(tenlay::plan::none));
  return sides_of(reader.model, tenlay::plan::op::output);
}

void check_blob(const nb::bytes& blob) {
  std::string explanation;
  const auto read = tenlay::read_blob(blob.c_str(), blob.size(), &explanation);
  if (!read.ok()) throw std::runtime_error(explanation);
  const auto operators = net::runner::create_in_place(read->network);
  check(read->network, operators.status());
  check(read->network, net::plan_network(read->network, *operators).status());
}

std::uint64_t checksum(const nb::bytes& data) {
  return tenlay::detail::checksum(static_cast<const std::byte*>(data.data()), data.size());
}

}  // namespace

void bind_blobs(nb::module_& module) {
  module.def("outputs_of_text", outputs_of_text, nb::arg("text"));
  module.def("check_blob", check_blob, nb::arg("blob"));
  module.def("checksum", checksum, nb::arg("data"));
  module.attr("BLOB_VERSION") = tenlay::detail::blob_version;
}

}  // namespace python
