// Every body that is written in int32 lanes.
#include <tenlay/kernels/convert/dividing.inl>
#include <tenlay/kernels/layer_norm/generic.inl>
#include <tenlay/kernels/reduce/generic.inl>
#include <tenlay/kernels/resize/generic.inl>
#include <tenlay/kernels/softmax/generic.inl>
#undef TENLAY_TIER
