// Puts any spec to one target's checks. The type of its settings says which target that is.
#pragma once

#include <optional>
#include <variant>

#include "tenlay/core/any_spec.hpp"
#include "tenlay/delegate.hpp"
#include "tenlay/delegate/target_tags.hpp"

namespace tenlay::detail {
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
}  // namespace tenlay::detail
