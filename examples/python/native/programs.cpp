// The programs, and what they need from their host, which here is `tenlay._host`.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <map>

#include "bench/lab/host.hpp"
#include "examples/python/native/bindings.hpp"
#include "support/command_line.hpp"
#include "support/must.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

// The build gives each `main` one of these names.
int layout_lab_main(int argc, char** argv);
int embed_model_main(int argc, char** argv);
int check_delegates_main(int argc, char** argv);
int inspect_program_main(int argc, char** argv);
int bundle_program_main(int argc, char** argv);

namespace python {
namespace {

nb::bytes as_bytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }

nb::list as_bytes(const std::vector<std::string>& words) {
  nb::list all;
  for (const std::string& next : words) all.append(as_bytes(next));
  return all;
}

/// Its ValueError becomes the error that the programs report. @pre the GIL is held.
template <class... Arguments>
nb::object ask_host(const char* function, Arguments&&... arguments) {
  try {
    return nb::module_::import_("tenlay._host").attr(function)(std::forward<Arguments>(arguments)...);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_ValueError)) throw;
    throw std::runtime_error(bytes_in(nb::cast<nb::bytes>(nb::str(error.value()).attr("encode")("utf-8", "replace"))));
  }
}

int run_program(const std::string& command, const std::vector<nb::bytes>& arguments) {
  static const std::map<std::string, int (*)(int, char**)> programs = {{"lab", layout_lab_main},
                                                                       {"embed", embed_model_main},
                                                                       {"check", check_delegates_main},
                                                                       {"inspect", inspect_program_main},
                                                                       {"bundle", bundle_program_main}};
  support::program_alias = "tenlay " + command;
  std::vector<char*> words{support::program_alias.data()};
  for (const nb::bytes& next : arguments) words.push_back(const_cast<char*>(next.c_str()));
  const nb::gil_scoped_release for_the_threads_that_build_firmware;
  return programs.at(command)(static_cast<int>(words.size()), words.data());
}

}  // namespace

void bind_programs(nb::module_& module) {
  module.def("run_program", run_program, nb::arg("command"), nb::arg("arguments"));
}

}  // namespace python

namespace nb = nanobind;
using python::as_bytes;
using python::ask_host;
using python::bytes_in;

std::optional<support::command_line::words> support::command_line::take_known(const words& given) const {
  const nb::gil_scoped_acquire gil;
  nb::list known;
  for (const argument& next : arguments_)
    known.append(nb::make_tuple(next.kind, next.name, next.value_name, next.help));
  const nb::object parsed = ask_host("parse", program_, purpose_, notes_, known, as_bytes(given));
  if (parsed.is_none()) return std::nullopt;
  words left;
  for (const nb::handle found : parsed) {
    const std::string value = bytes_in(nb::cast<nb::bytes>(found[1]));
    found[0].is_none() ? left.push_back(value) : arguments_.at(nb::cast<std::size_t>(found[0])).take(value);
  }
  return left;
}

std::string support::read_text(const std::string& path) {
  const std::string bytes = read_bytes(path);
  const nb::gil_scoped_acquire gil;
  return bytes_in(nb::cast<nb::bytes>(ask_host("as_utf8", as_bytes(bytes), as_bytes(path))));
}

std::string lab::source_folder() {
  const nb::gil_scoped_acquire gil;
  return bytes_in(nb::cast<nb::bytes>(ask_host("source_folder")));
}

bool lab::exits_with_zero(const std::vector<std::string>& command, const std::string& folder, const std::string& log) {
  const nb::gil_scoped_acquire gil;
  return nb::cast<bool>(ask_host("exits_with_zero", as_bytes(command), as_bytes(folder), as_bytes(log)));
}
