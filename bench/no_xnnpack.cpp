// For builds without XNNPACK: its column stays empty.
#include "bench/peers.hpp"

bench::prepared bench::xnnpack_conv(const conv_operands& /*conv*/) { return {}; }
