// What the lab knows of a model, as plain Python data.
#pragma once

#include "bench/lab/trial.hpp"
#include "examples/python/native/bindings.hpp"

namespace python {

/// @param kind Input or output.
nb::list sides_of(const tenlay::net::network& network, tenlay::plan::op kind);

nb::dict plan_of(const lab::trial& planned, const tenlay::net::runner& operators);
nb::list times_of(lab::trial planned, const tenlay::net::runner& operators, int runs);
nb::list verdicts_of(const lab::model& subject, const std::string& target);

}  // namespace python
