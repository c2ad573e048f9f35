// Checks a small network against a target that the library does not know, and against one that it does.
#include <tenlay/delegate.hpp>
#include <tenlay/interop/ostream.hpp>

#include <cstdio>

#include "examples/support/pocket_npu.hpp"
#include "support/command_line.hpp"
#include "support/must.hpp"

using tenlay::conv_spec;
using tenlay::dtype;

namespace {

constexpr conv_spec stem = conv_spec({{1, 3, 96, 96}, dtype::i8}, {{16, 3, 3, 3}, dtype::i8}).with_stride(2, 2);
constexpr conv_spec body = conv_spec({{1, 16, 47, 47}, dtype::i8}, {{32, 16, 5, 5}, dtype::i8}).with_padding(2, 2);
constexpr conv_spec head({{1, 32, 47, 47}, dtype::i8}, {{10, 32, 7, 7}, dtype::i8});

TENLAY_REQUIRE(pocket_npu::check(body));

void print(const char* name, const conv_spec& layer) {
  std::printf("%s\n  pocket NPU: %s\n  Ethos-U55:  %s\n", name, tenlay::to_string(pocket_npu::check(layer)).c_str(),
              tenlay::to_string(tenlay::ethos_u55::check_conv(layer)).c_str());
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors("own_target", [&] {
    const char* const purpose = "Checks three convolutions against a made-up accelerator and the Ethos-U55.";
    if (!support::parse_no_arguments("own_target", purpose, {argv + 1, argv + argc})) return 0;
    print("stem", stem);
    print("body", body);
    print("head", head);
    return 0;
  });
}
