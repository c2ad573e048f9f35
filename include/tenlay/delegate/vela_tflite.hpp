// What Arm's compiler places on an Ethos-U from a .tflite file. Not checked on an NPU.
//
// It asks more of such a file than of TOSA, and leaves what it refuses to the CPU, unless `stops_compiler`.
#pragma once

#include "tenlay/delegate/vela_tflite/operators.hpp"
#include "tenlay/delegate/vela_tflite/rules.hpp"
#include "tenlay/delegate/vela_tflite/windows.hpp"
