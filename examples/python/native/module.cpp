#include <stdexcept>

#include "examples/python/native/bindings.hpp"

namespace nb = nanobind;

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): the macro's own parameter.
  module.attr("__version__") = TENLAY_PACKAGE_VERSION;
  module.attr("Error") = nb::steal(PyErr_NewException("tenlay.Error", PyExc_RuntimeError, nullptr));
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const std::runtime_error& error) {
          PyErr_SetObject(static_cast<PyObject*>(type), python::lenient_text(error.what()).ptr());
        }
      },
      module.attr("Error").ptr());
  python::bind_model(module);
  python::bind_programs(module);
  python::bind_blobs(module);
}
