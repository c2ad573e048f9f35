// Small networks with known plans. The first five are those of ExecuTorch's Cortex-M memory test.
#pragma once

#include <tenlay/delegate/cortex_m_scratch.hpp>
#include <tenlay/plan.hpp>

namespace testing::models {

using namespace tenlay::plan;
using tenlay::dtype;

inline constexpr tenlay::conv2d_params same{{1, 1}, {1, 1}, {1, 1, 1, 1}};
inline constexpr tenlay::pool2d_params halving{{2, 2}, {2, 2}};

/// 3x3, with the scratch that CMSIS-NN needs on a Cortex-M55.
constexpr node conv3(std::string_view name, std::string_view x, int inputs, int outputs) {
  const tenlay::conv_spec spec({{1, inputs, 8, 8}, dtype::i8, {0, 2, 3, 1}}, {{outputs, inputs, 3, 3}, dtype::i8},
                               same);
  return conv(name, x, outputs, {3, 3}, same)
      .with_scratch(tenlay::cortex_m::scratch_for(spec, tenlay::cortex_m::extension::mve).bytes);
}

inline constexpr node x = input("x", {1, 3, 8, 8}, dtype::f32);
inline constexpr node q = quantize("q", "x");
inline constexpr node first = conv3("a", "q", 3, 4);
inline constexpr node y = dequantize("y", "last");
inline constexpr node returned = output("y");

inline constexpr node one_conv[] = {x, q, conv3("last", "q", 3, 4), y, returned};
inline constexpr node two_convs[] = {x, q, first, conv3("last", "a", 4, 5), y, returned};
inline constexpr node with_avg_pool[] = {x, q,       first, avg_pool("p", "a", halving), conv3("last", "p", 4, 5),
                                         y, returned};
inline constexpr node with_max_pool[] = {x, q,       first, max_pool("p", "a", halving), conv3("last", "p", 4, 5),
                                         y, returned};
inline constexpr node branches[] = {
    x, q,       conv3("a", "q", 3, 8), conv3("b", "a", 8, 8), conv3("c", "a", 8, 8), elementwise("last", {"b", "c"}),
    y, returned};

}  // namespace testing::models
