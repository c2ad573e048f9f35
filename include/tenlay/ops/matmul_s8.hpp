#pragma once

#include <string_view>

#include "tenlay/core/spec/matmul.hpp"
#include "tenlay/engine/conv/saved.hpp"
#include "tenlay/engine/nest.hpp"

namespace tenlay {

/// a * b for int8 matrices of sizes ...,M,K and ...,K,N, whose leading axes broadcast. Each may have any layout, so a
/// transposed one is a view. It runs on the kernels of `conv2d_s8`, and packs b as it goes; for a constant b,
/// `linear_s8` is faster. K is at most 33,025.
class matmul_s8 {
 public:
  using params_type = binary_params;

  /// 0, or what `create` would refuse.
  TENLAY_KEYED static result<std::size_t> storage_bytes(const binary_params& params) noexcept {
    TENLAY_TRY(create(params).status());
    return std::size_t{0};
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<matmul_s8> create(const binary_params& params,
                                                                       storage /*memory*/ = {}) noexcept {
    TENLAY_TRY(detail::checked_map_factors(params).status());
    matmul_s8 made;
    made.params_ = params;
    made.factor_ = detail::matmul_factor(params);
    made.kernel_ = &detail::kernel_for(shape_for(params, 1, 1));
    return made;
  }

  /// The same as `create`.
  TENLAY_KEYED static result<matmul_s8> create_in_place(const binary_params& params) noexcept { return create(params); }

  TENLAY_KEYED result<dims> output_sizes(const dims& a_sizes, const dims& b_sizes) const noexcept {
    if (kernel_ == nullptr) return detail::not_created;
    return detail::matmul_output_sizes(a_sizes, b_sizes);
  }

  /// Enough `scratch` for these sizes and threads, in any layouts.
  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR result<std::size_t> scratch_bound(const binary_params& params,
                                                                                const dims& a_sizes,
                                                                                const dims& b_sizes,
                                                                                int concurrency = 1) noexcept {
    TENLAY_TRY(detail::checked_map_factors(params).status());
    return product_of(params, detail::kernel_for(shape_for(params, 1, 1)), a_sizes, b_sizes, concurrency)
        .scratch_bytes();
  }

  /// 0 if `run` would refuse the shapes.
  TENLAY_KEYED std::size_t scratch_bytes(const any_const_view& a, const any_const_view& b, const any_view& /*output*/,
                                         const executor& threads = {}) const noexcept {
    if (kernel_ == nullptr) return 0;
    const result<std::size_t> bytes =
        product_of(params_, *kernel_, a.sizes(), b.sizes(), threads.concurrency()).scratch_bytes();
    return bytes.ok() ? *bytes : 0;
  }

  /// Never allocates. A call that fails writes nothing.
  TENLAY_KEYED status run(const any_const_view& a, const any_const_view& b, const any_view& output, scratch memory,
                          const executor& threads = {}) const noexcept {
    return run_in(a, b, output, memory, threads);
  }

  /// The same, with scratch that it allocates for the call.
  TENLAY_KEYED status run(const any_const_view& a, const any_const_view& b, const any_view& output,
                          const executor& threads = {}) const noexcept {
    return run_in(a, b, output, detail::buffer::heap{}, threads);
  }

  TENLAY_KEYED std::string_view kernel_name() const noexcept { return kernel_ != nullptr ? kernel_->name : ""; }

  /// An operator that refuses to run.
  TENLAY_KEYED constexpr matmul_s8() noexcept = default;

 private:
  using kernel_pointer = decltype(detail::conv_weights::kernel);

  /// One pair of matrices, as a 1x1 convolution along a's rows.
  struct product {
    TENLAY_KEYED constexpr result<std::size_t> scratch_bytes() const noexcept {
      TENLAY_TRY(tiling.status());
      return tiling->scratch_bytes;
    }

    detail::conv_weights packed;
    result<detail::conv_tiling> tiling;
  };

  TENLAY_KEYED static constexpr detail::conv_shape shape_for(const binary_params& params, std::int64_t columns,
                                                             std::int64_t depth) noexcept {
    conv2d_params settings;
    settings.weight_zero_point = params.b_zero_point;
    return detail::shape_of_conv({columns, depth, 1, 1}, settings, detail::weights_home::in_place);
  }

  TENLAY_KEYED static TENLAY_TARGET_CONSTEXPR product product_of(const binary_params& params,
                                                                 const std::remove_pointer_t<kernel_pointer>& kernel,
                                                                 const dims& a, const dims& b,
                                                                 int concurrency) noexcept {
    const result<dims> sizes = detail::matmul_output_sizes(a, b);
    if (!sizes.ok()) return {{}, sizes.status()};
    if (detail::has_no_elements(*sizes)) return {{}, detail::conv_tiling{}};
    const std::int64_t columns = b[b.size() - 1];
    const result<detail::conv_weights> packed =
        detail::lay_out_conv(shape_for(params, columns, a[a.size() - 1]), kernel);
    if (!packed.ok()) return {{}, packed.status()};
    return {*packed, detail::tile_conv(*packed, {1, columns, 1, a[a.size() - 2]}, detail::larger(concurrency, 1))};
  }

  /// With no weights yet.
  TENLAY_KEYED detail::conv_state state_for(const detail::conv_weights& packed,
                                            const any_const_view& b) const noexcept {
    static constexpr std::int32_t bias = 0;
    const auto for_all = [](const std::int32_t& value) {
      return detail::channel_words{detail::bytes_as<const std::byte>(&value), 0};
    };
    const auto reach = static_cast<std::int32_t>(packed.inputs * 255 * 255);
    return {packed,
            {nullptr,
             {b.stride(b.rank() - 1), b.stride(b.rank() - 2), 0, 0},
             for_all(bias),
             for_all(factor_.multiplier),
             for_all(factor_.shift),
             {}},
            params_.clamp,
            static_cast<std::int8_t>(params_.a_zero_point),
            static_cast<std::int8_t>(params_.output_zero_point),
            params_.rule,
            detail::is_narrow({0, factor_.multiplier, factor_.shift}, reach, params_.rule),
            reach};
  }

  template <class Byte, class Void>
  TENLAY_KEYED static basic_any_view<Void> as_image(const basic_any_view<Void>& stack, index_t offset) noexcept {
    const int last = stack.rank() - 1;
    return {detail::unchecked, static_cast<Byte*>(stack.data()) + offset, dtype::i8,
            dims{1, stack.size(last), 1, stack.size(last - 1)}, dims{0, stack.stride(last), 0, stack.stride(last - 1)}};
  }

  TENLAY_KEYED TENLAY_ONE_COPY status check(const any_const_view& a, const any_const_view& b,
                                            const any_view& output) const noexcept {
    TENLAY_TRY(detail::check_int8_tensor(a).about("a"));
    TENLAY_TRY(detail::check_int8_tensor(b).about("b"));
    return detail::check_output(output, output_sizes(a.sizes(), b.sizes()));
  }

  TENLAY_KEYED TENLAY_ONE_COPY static status check_apart(const any_const_view& input, const any_view& output,
                                                         const detail::buffer& working) noexcept {
    TENLAY_TRY(detail::check_separate(input, output).about("output"));
    return detail::check_buffers(input, output, working, {});
  }

  template <class Memory>
  TENLAY_KEYED status run_in(const any_const_view& a, const any_const_view& b, const any_view& output, Memory memory,
                             const executor& threads) const noexcept {
    TENLAY_TRY(check(a, b, output));
    const product each = product_of(params_, *kernel_, a.sizes(), b.sizes(), threads.concurrency());
    TENLAY_TRY(each.tiling.status());
    detail::buffer working;
    TENLAY_TRY(working.acquire(memory, each.tiling->scratch_bytes));
    TENLAY_TRY(check_apart(a, output, working));
    TENLAY_TRY(check_apart(b, output, working));
    if (detail::has_no_elements(output.sizes())) return {};

    const detail::loop_nest<3> pairs(output.rank() - 2, [&](int axis) {
      return detail::loop<3>{output.size(axis),
                             {detail::broadcast_stride(a, output.rank(), axis),
                              detail::broadcast_stride(b, output.rank(), axis), output.stride(axis)}};
    });
    detail::conv_state state = state_for(each.packed, b);
    for (index_t turn = 0; turn < pairs.turns(0); ++turn) {
      const auto moved = pairs.at(0, turn);
      state.constants.weights = static_cast<const std::int8_t*>(b.data()) + moved.of[1];
      detail::run_conv(state, *each.tiling, nullptr, as_image<const std::int8_t>(a, moved.of[0]),
                       as_image<std::int8_t>(output, moved.of[2]), working.aligned(), threads);
    }
    return {};
  }

  binary_params params_{};
  fixed_point_factor factor_{};
  kernel_pointer kernel_ = nullptr;
};

}  // namespace tenlay
