// The parts of the module `tenlay._core`. `_core.pyi` documents what each adds.
#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <string_view>

namespace python {

namespace nb = nanobind;

void bind_model(nb::module_& module);
void bind_programs(nb::module_& module);
void bind_blobs(nb::module_& module);

/// A file's names need not be UTF-8.
inline nb::str lenient_text(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

inline std::string bytes_in(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

}  // namespace python
