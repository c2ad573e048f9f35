// One row of a table of convolutions.
#pragma once

#include <tenlay/ops/conv2d_s8.hpp>

#include "bench/workload.hpp"
#include "support/must.hpp"

namespace bench {

struct conv_shape {
  explicit conv_shape(const workload& row) {
    params.stride = {row.number("stride_h"), row.number("stride_w")};
    params.dilation = {row.number("dilation_h"), row.number("dilation_w")};
    params.padding = {row.number("pad_top", 0), row.number("pad_left", 0), row.number("pad_bottom", 0),
                      row.number("pad_right", 0)};
    params.groups = row.number("groups");
    params.input_zero_point = -3;
    params.output_zero_point = 5;
    input = {row.number("n"), row.number("cin"), row.number("h"), row.number("w")};
    if (input[1] % params.groups != 0) throw std::runtime_error(row.where() + ": groups must divide cin");
    weights = {row.number("cout"), input[1] / params.groups, row.number("kh"), row.number("kw")};
    support::must(tenlay::conv2d_s8::scratch_bound(weights, params, input), row.where());

    const tenlay::padding2d& pad = params.padding;
    output = {
        input[0], weights[0],
        (input[2] + pad.top + pad.bottom - (weights[2] - 1) * params.dilation.height - 1) / params.stride.height + 1,
        (input[3] + pad.left + pad.right - (weights[3] - 1) * params.dilation.width - 1) / params.stride.width + 1};
    for (const tenlay::dims& sizes : {input, weights, output}) row.count(sizes);
  }

  tenlay::conv2d_params params;
  tenlay::dims input, weights, output;
};

}  // namespace bench
