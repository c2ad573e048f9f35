// An operator's spec, from its name and NAME=VALUE words.
#pragma once

#include <tenlay/delegate/targets.hpp>
#include <tenlay/io/detail/settings.hpp>

#include <string>

namespace support {

using tenlay::detail::settings;

/// Lists the operators and their settings, for a program's help.
extern const char* const operator_settings;

/// Throws an error that names what is missing or unknown. It leaves the settings that it does not know.
tenlay::any_spec described_operator(const std::string& name, settings& given);

/// With the switches that `given` sets.
tenlay::target configured(tenlay::target toolchain, settings& given);

}  // namespace support
