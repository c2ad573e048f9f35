// The built-in targets by name, for tools that choose one while they run. It is apart from delegate.hpp, since it
// takes longer to compile.
#pragma once

#include <optional>
#include <string_view>
#include <variant>

#include "tenlay/core/any_spec.hpp"
#include "tenlay/delegate.hpp"

namespace tenlay {

/// These stand for the targets that have no settings.
struct ethos_u55_by_executorch {};
struct ethos_u85_by_vela {};
struct ethos_u85_by_executorch {};
struct tosa_level_8k {};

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

namespace detail {
inline namespace TENLAY_ISA_KEY {

/// Puts a spec to whichever of some checks is for its type. A check may take the settings, or not.
template <class Settings>
struct question {
  template <class Spec>
  question& to(verdict (*check)(const Spec&, Settings)) noexcept {
    return with<Spec>([&](const Spec& own) { return check(own, settings); });
  }
  template <class Spec>
  question& to(verdict (*check)(const Spec&)) noexcept {
    return with<Spec>(check);
  }

  /// These two are for checks that take a spec's two members apart.
  template <class Spec, class Second>
  question& apart(verdict (*check)(const tensor_spec&, const Second&, Settings)) noexcept {
    return with<Spec>([&](const Spec& own) {
      const auto& [first, second] = own;
      return check(first, second, settings);
    });
  }
  template <class Spec, class Second>
  question& apart(verdict (*check)(const tensor_spec&, const Second&)) noexcept {
    return with<Spec>([&](const Spec& own) {
      const auto& [first, second] = own;
      return check(first, second);
    });
  }

  /// Rejects these types of spec outright.
  template <class... Specs>
  question& lacking(const delegate_rule& broken) noexcept {
    if (holds_any<Specs...>(spec)) answer = verdict::reject(broken);
    return *this;
  }

  template <class Spec, class Check>
  question& with(const Check& check) noexcept {
    if (const Spec* const own = std::get_if<Spec>(&spec)) answer = check(*own);
    return *this;
  }

  const any_spec& spec;
  Settings settings;
  std::optional<verdict> answer{};
};

/// As `std::visit`, but it cannot throw.
template <class... Types, class Visit>
void with_held(std::variant<Types...>& any, const Visit& visit) noexcept {
  ((std::holds_alternative<Types>(any) ? visit(*std::get_if<Types>(&any)) : void()), ...);
}

/// Calls visit(tensor) for each activation that a spec holds.
template <class Visit>
void for_each_tensor(any_spec& spec, const Visit& visit) noexcept {
  with_held(spec, [&](auto& own) {
    using type = std::decay_t<decltype(own)>;
    if constexpr (std::is_same_v<type, binary_spec> || std::is_same_v<type, matmul_spec>) {
      visit(own.a), visit(own.b);
    } else if constexpr (std::is_same_v<type, concatenation_spec>) {
      visit(own.output);
    } else if constexpr (!std::is_same_v<type, std::monostate>) {
      visit(own.input);
    }
  });
}

inline bool is_unknown_table(const any_spec& spec) noexcept {
  const auto* const unary = std::get_if<unary_spec>(&spec);
  return unary != nullptr && unary->function.kind == unary_kind::table;
}

inline std::optional<verdict> ask(const any_spec& spec, ethos_u55::rules settings) noexcept {
  namespace own = ethos_u55;
  return question<ethos_u55::rules>{spec, settings}
      .to(own::check_conv)
      .to(own::check_linear)
      .to(own::check_pool)
      .to(own::check_resize)
      .to(own::check_unary)
      .to(own::check_binary)
      .to(own::check_reduce)
      .to(own::check_softmax)
      .to(own::check_layer_norm)
      .to(own::check_slice)
      .to(own::check_pad)
      .to(own::check_concatenation)
      .apart<matmul_spec>(own::check_matmul)
      .apart<view_spec>(own::check_view)
      .apart<permute_spec>(own::check_permute)
      .apart<flip_spec>(own::check_flip)
      .answer;
}

/// ExecuTorch 1.6's partitioner, and then Vela. That is `executorch_1_5`, but it mirrors borders, and it cuts up a
/// permute that Vela refuses.
inline std::optional<verdict> ask(const any_spec& spec, ethos_u55_by_executorch /*target*/) noexcept {
  constexpr ethos_u55::rules partitioner = ethos_u55::rules::executorch_1_5;
  const std::optional<verdict> by_vela = ask(spec, ethos_u55::rules::vela);
  if (!by_vela || std::holds_alternative<pad_spec>(spec)) return by_vela;
  const auto* const permute = std::get_if<permute_spec>(&spec);
  if (permute == nullptr) return *ask(spec, partitioner) & *by_vela;
  if (!by_vela->needs_rewriting()) return by_vela;
  const split_plan pieces =
      ethos_u55::plan_split(permute->input.sizes, permute->axes, permute->input.type, partitioner);
  return pieces.answer & ethos_u55::check_permute(pieces.piece_sizes, permute->axes, permute->input.type);
}

inline std::optional<verdict> ask(const any_spec& spec, ethos_u85_by_vela settings) noexcept {
  namespace own = ethos_u85;
  return question<ethos_u85_by_vela>{spec, settings}
      .to(own::check_conv)
      .to(own::check_linear)
      .to(own::check_pool)
      .to(own::check_resize)
      .to(own::check_unary)
      .to(own::check_binary)
      .to(own::check_reduce)
      .to(own::check_softmax)
      .to(own::check_layer_norm)
      .to(own::check_slice)
      .to(own::check_pad)
      .to(own::check_concatenation)
      .apart<matmul_spec>(own::check_matmul)
      .apart<view_spec>(own::check_view)
      .apart<permute_spec>(own::check_permute)
      .apart<flip_spec>(own::check_flip)
      .answer;
}

inline std::optional<verdict> ask(const any_spec& spec, ethos_u85_by_executorch /*target*/) noexcept {
  const std::optional<verdict> by_vela = ask(spec, ethos_u85_by_vela{});
  const auto* const conv = std::get_if<conv_spec>(&spec);
  if (conv == nullptr || !conv->transposed || !check_well_formed(*conv)) return by_vela;
  return verdict::equal(arm_backend::rule::tconv, conv->input.sizes.size(), 4) & *by_vela;
}

inline std::optional<verdict> ask(const any_spec& spec, vela_tflite::npu settings) noexcept {
  namespace own = vela_tflite;
  if (is_unknown_table(spec)) return std::nullopt;
  return question<vela_tflite::npu>{spec, settings}
      .to(own::check_conv)
      .to(own::check_linear)
      .to(own::check_pool)
      .to(own::check_resize)
      .to(own::check_unary)
      .to(own::check_binary)
      .to(own::check_reduce)
      .to(own::check_softmax)
      .to(own::check_slice)
      .to(own::check_pad)
      .to(own::check_concatenation)
      .apart<matmul_spec>(own::check_matmul)
      .apart<view_spec>(own::check_view)
      .apart<permute_spec>(own::check_permute)
      .apart<flip_spec>(own::check_flip)
      .lacking<layer_norm_spec>(own::rule::op)
      .answer;
}

/// An operator that has no limit of its own passes if its tensors do.
inline std::optional<verdict> ask(const any_spec& spec, tosa_level_8k settings) noexcept {
  namespace own = tosa_8k;
  question<tosa_level_8k> put{spec, settings};
  put.to(own::check_conv).to(own::check_pool).to(own::check_resize);
  put.apart<view_spec>(own::check_view).apart<permute_spec>(own::check_permute);
  if (put.answer || spec.index() == 0) return put.answer;
  const verdict by_u85 = *ask(spec, ethos_u85_by_vela{});  // Which starts with whether the spec makes sense.
  verdict worst = by_u85.rule().rfind("malformed.", 0) == 0 ? by_u85 : verdict();
  any_spec copied = spec;
  for_each_tensor(copied, [&](const tensor_spec& tensor) { worst = worst & own::check_tensor(tensor); });
  return worst;
}

inline std::optional<verdict> ask(const any_spec& spec, cortex_m::layout settings) noexcept {
  namespace own = cortex_m;
  if (is_unknown_table(spec)) return std::nullopt;
  return question<cortex_m::layout>{spec, settings}
      .to(own::check_conv)
      .to(own::check_linear)
      .to(own::check_pool)
      .to(own::check_unary)
      .to(own::check_binary)
      .to(own::check_reduce)
      .to(own::check_softmax)
      .to(own::check_pad)
      .apart<matmul_spec>(own::check_matmul)
      .apart<view_spec>(own::check_view)
      .apart<permute_spec>(own::check_permute)
      .lacking<resize_spec, layer_norm_spec, flip_spec, slice_spec, concatenation_spec>(own::rule::op)
      .answer;
}

inline std::optional<verdict> ask(const any_spec& spec, const xnnpack::options& settings) noexcept {
  namespace own = xnnpack;
  if (is_unknown_table(spec)) return std::nullopt;
  return question<const xnnpack::options&>{spec, settings}
      .to(own::check_conv)
      .to(own::check_linear)
      .to(own::check_pool)
      .to(own::check_resize)
      .to(own::check_unary)
      .to(own::check_binary)
      .to(own::check_reduce)
      .to(own::check_softmax)
      .to(own::check_slice)
      .to(own::check_pad)
      .to(own::check_concatenation)
      .apart<matmul_spec>(own::check_matmul)
      .apart<view_spec>(own::check_view)
      .apart<permute_spec>(own::check_permute)
      .lacking<layer_norm_spec, flip_spec>(own::rule::op)
      .answer;
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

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
