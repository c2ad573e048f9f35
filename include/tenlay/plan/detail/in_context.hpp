// What a toolchain makes of an operation among its neighbours, where that differs from its verdict on one alone.
#pragma once

#include <cfloat>

#include "tenlay/delegate/targets.hpp"
#include "tenlay/plan/detail/outline_links.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// A backend's own quantizer gives no channel a scale of 0, and the Cortex-M one gives a linear layer one scale,
/// whatever another exporter chose.
inline void requantize_weights(any_spec& spec, bool for_cortex_m) noexcept {
  auto* const conv = std::get_if<conv_spec>(&spec);
  auto* const linear = std::get_if<linear_spec>(&spec);
  if (conv == nullptr && linear == nullptr) return;
  tensor_spec& weights = conv != nullptr ? conv->weights : linear->weights;
  weights = weights.with_scale_range(larger(weights.smallest_scale, FLT_MIN), larger(weights.largest_scale, FLT_MIN));
  if (linear != nullptr && for_cortex_m) weights.scales = granularity::per_tensor;
}

/// With its images in the dim order that the backend asks its users to export. Under `legacy` that holds for all the
/// tensors of a PyTorch model, while a .tflite file says which of its own are images.
inline any_spec as_exported(any_spec spec, const target& toolchain, bool is_tflite) noexcept {
  const auto* const contract = std::get_if<cortex_m::layout>(&toolchain.settings);
  if (contract == nullptr && !std::holds_alternative<xnnpack::options>(toolchain.settings)) return spec;
  const bool channels_last = contract != nullptr && *contract != cortex_m::layout::explicit_copies;
  if (channels_last && is_tflite) return spec;
  if (!is_tflite) requantize_weights(spec, contract != nullptr);
  for_each_tensor(spec, [&](tensor_spec& tensor) {
    tensor.order = channels_last && tensor.sizes.size() == 4 ? channels_last_order(4) : dims();
  });
  return spec;
}

/// Whether the Cortex-M backend would give its bounds to the layer before it. Only a hard swish leaves more to do.
inline bool folds_on_cortex_m(const outline_links& links, int index) noexcept {
  const auto* const unary = links.spec_at<unary_spec>(index);
  if (unary == nullptr) return false;
  const int before = links.only_before(index);
  const bool is_weighted = links.spec_at<conv_spec>(before) != nullptr || links.spec_at<linear_spec>(before) != nullptr;
  if (unary->function.is(activation::hard_sigmoid) || unary->function.is(activation::hard_swish)) return is_weighted;
  const auto* const binary = links.spec_at<binary_spec>(before);
  const auto* const pool = links.spec_at<pool_spec>(before);
  return unary->function.kind == unary_kind::clamp &&
         (is_weighted || (binary != nullptr && binary->kind <= binary_kind::sub) ||
          (pool != nullptr && pool->kind == pool_kind::maximum));
}

/// The convolution that Vela dilates in place of this SPACE_TO_BATCH_ND or BATCH_TO_SPACE_ND, or `none`.
inline int dilated_by(const outline_links& links, int index) noexcept {
  const auto beside = [&](int from, bool forward) {
    const auto step = [&](int at) { return forward ? links.only_after(at) : links.only_before(at); };
    return links.spec_at<view_spec>(step(from)) != nullptr ? step(step(from)) : step(from);
  };
  const auto is = [&](int at, std::string_view name) {
    return at != outline_links::none && links.at(at).operator_name == name;
  };
  const int conv = beside(index, is(index, "SPACE_TO_BATCH_ND"));
  const int first = beside(conv, false);
  const int last = beside(conv, true);
  const bool matches = links.spec_at<conv_spec>(conv) != nullptr && (index == first || index == last) &&
                       is(first, "SPACE_TO_BATCH_ND") && is(last, "BATCH_TO_SPACE_ND");
  return matches ? conv : outline_links::none;
}

/// Vela reads a file's operators by name, and takes its sizes as they are declared.
inline std::optional<verdict> check_in_tflite(const plan::operation& next, vela_tflite::npu npu) noexcept {
  const verdict listed = vela_tflite::check_name(next.operator_name, npu) & vela_tflite::check_sizes(next.declared);
  return listed.accepted() ? ask(next.spec, npu) : listed;
}

inline std::optional<verdict> check_in_context(const outline_links& links, int index, const target& toolchain,
                                               bool is_tflite) noexcept {
  if (const auto* const npu = std::get_if<vela_tflite::npu>(&toolchain.settings); npu != nullptr && is_tflite) {
    const int conv = dilated_by(links, index);
    return check_in_tflite(links.at(conv == outline_links::none ? index : conv), *npu);
  }
  const std::string& name = links.at(index).operator_name;
  const bool is_other_slice = name == "select" || name == "split" || name == "index";
  if (is_other_slice && std::holds_alternative<xnnpack::options>(toolchain.settings))
    return verdict::reject(xnnpack::rule::op);
  const bool folds = std::holds_alternative<cortex_m::layout>(toolchain.settings) && folds_on_cortex_m(links, index);
  const auto check = [&](int at) { return check_on(toolchain, as_exported(links.at(at).spec, toolchain, is_tflite)); };
  return folds && check(links.only_before(index))->accepted() ? verdict() : check(index);
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail
