// Where the rules come from.
#pragma once

#include <string_view>

#include "tenlay/core/config.hpp"

namespace tenlay::rule_source {

inline constexpr std::string_view tenlay = "tenlay";
inline constexpr std::string_view before_19044 = "ExecuTorch 87e65ac";
inline constexpr std::string_view pr_19044 = "ExecuTorch 1cc2d53";
inline constexpr std::string_view executorch = "ExecuTorch cff6f4d";
inline constexpr std::string_view executorch_1_6 = "ExecuTorch 1.6.0";
inline constexpr std::string_view vela = "Vela 5.2.0";
inline constexpr std::string_view tosa = "TOSA 1.0.2";
inline constexpr std::string_view cmsis_nn = "CMSIS-NN 99f736a";
inline constexpr std::string_view xnnpack = "XNNPACK 75db3c0";

}  // namespace tenlay::rule_source
