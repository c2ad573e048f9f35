// The built-in targets by name, for tools that choose one while they run. It is apart from delegate.hpp, since it
// takes longer to compile.
#pragma once

#include <optional>
#include <string_view>
#include <variant>

#include "tenlay/delegate/detail/ask.hpp"

namespace tenlay {

/// A toolchain, told by the type of its settings.
struct target {
  std::string_view name;
  std::variant<ethos_u55::rules, ethos_u55_by_executorch, ethos_u85_by_vela, ethos_u85_by_executorch, vela_tflite::npu,
               tosa_level_8k, cortex_m::layout, xnnpack::options>
      settings;
  std::string_view meaning;
};

inline constexpr target delegate_targets[] = {
    {"ethos-u55", ethos_u55::rules::vela, "Vela 5.2, from TOSA"},
    {"ethos-u55:executorch", ethos_u55_by_executorch{}, "ExecuTorch 1.6's partitioner, and then Vela"},
    {"ethos-u55:executorch_1_5", ethos_u55::rules::executorch_1_5, "the partitioner of ExecuTorch cff6f4d"},
    {"ethos-u55:axis_product", ethos_u55::rules::axis_product, "the partitioner of ExecuTorch 1cc2d53"},
    {"ethos-u55:element_count", ethos_u55::rules::element_count, "the partitioner of ExecuTorch 87e65ac"},
    {"ethos-u55:tflite", vela_tflite::npu::u55, "Vela 5.2, from a .tflite file"},
    {"ethos-u85", ethos_u85_by_vela{}, "Vela 5.2, from TOSA"},
    {"ethos-u85:executorch", ethos_u85_by_executorch{}, "ExecuTorch 1.6's partitioner, and then Vela"},
    {"ethos-u85:tflite", vela_tflite::npu::u85, "Vela 5.2, from a .tflite file"},
    {"tosa-8k", tosa_level_8k{}, "the limits of TOSA's level 8K"},
    {"cortex-m", cortex_m::layout::legacy, "ExecuTorch 1.6, on a channels-last model"},
    {"cortex-m:nhwc", cortex_m::layout::nhwc, "ExecuTorch 1.6's NHWC kernels alone"},
    {"cortex-m:explicit", cortex_m::layout::explicit_copies, "ExecuTorch 1.6 with use_explicit_layout"},
    {"xnnpack", xnnpack::options{}, "ExecuTorch 1.6"},
};

inline namespace TENLAY_ISA_KEY {

/// A target's verdict, or nothing if it has no rule for such an operator.
inline std::optional<verdict> check_on(const target& toolchain, const any_spec& spec) noexcept {
  std::optional<verdict> answer;
  auto settings = toolchain.settings;
  detail::with_held(settings, [&](const auto& own) { answer = detail::ask(spec, own); });
  return answer;
}

/// Whether this verdict on this spec means that the toolchain fails, or computes wrong results, where it would
/// otherwise leave an operator to the CPU.
inline bool stops_toolchain(const target& toolchain, const any_spec& spec, const verdict& answer) noexcept {
  if (answer.accepted()) return false;
  const auto is_among = [&](const auto&... rules) { return ((answer.rule() == rules.id) || ...); };
  if (const auto* const contract = std::get_if<cortex_m::layout>(&toolchain.settings)) {
    namespace rule = cortex_m::rule;
    return is_among(rule::conv_uint16, rule::add_order, rule::add_shift, rule::softmax_kernel, rule::layout_explicit) ||
           (*contract == cortex_m::layout::explicit_copies && detail::holds_any<conv_spec, pool_spec>(spec));
  }
  if (std::holds_alternative<ethos_u55_by_executorch>(toolchain.settings) ||
      std::holds_alternative<ethos_u85_by_executorch>(toolchain.settings)) {
    // The partitioner has let it through.
    namespace u85 = ethos_u85::rule;
    const std::string_view family = answer.rule().substr(0, 5);
    return family == "vela." || family == "tosa." ||
           is_among(u85::channels, u85::conv, u85::tconv, u85::variable_weights);
  }
  namespace xnn = xnnpack::rule;
  return vela_tflite::stops_compiler(answer) ||
         is_among(xnn::dim_order, xnn::ambiguous_order, xnn::softmax_order, xnn::requant, xnn::avgpool_divisor,
                  xnn::tconv_output_padding, xnn::fc_block, xnn::fc_block_rank, xnn::fc_odd_depth);
}

/// Null if `delegate_targets` has none of this name.
inline const target* target_named(std::string_view name) noexcept {
  for (const target& known : delegate_targets) {
    if (known.name == name) return &known;
  }
  return nullptr;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
