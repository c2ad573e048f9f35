// For builds without oneDNN: its columns stay empty.
#include "bench/peers.hpp"

namespace bench {

std::string set_up_peers(tenlay::isa /*limit*/) { return "built without oneDNN"; }

prepared onednn_reorder(const tenlay::any_const_view& /*source*/, const tenlay::any_view& /*destination*/) {
  return {};
}

prepared onednn_conv(const conv_operands& /*conv*/, bool /*unsigned_input*/) { return {}; }

prepared onednn_float_conv(const tenlay::any_const_view& /*input*/, const tenlay::any_const_view& /*weights*/,
                           const float* /*bias*/, const tenlay::conv2d_params& /*params*/,
                           const tenlay::any_view& /*output*/) {
  return {};
}

prepared onednn_matmul(const tenlay::any_const_view& /*a*/, const tenlay::any_const_view& /*b*/,
                       const tenlay::any_view& /*c*/, std::size_t /*copies*/, bool /*widened*/) {
  return {};
}

}  // namespace bench
