// Lets MinGW's C library stand in for Microsoft's, under a compiler that says that it is Microsoft's.
#pragma once
#pragma clang system_header

#define __STRICT_ANSI__
#include <_mingw.h>
#define __MINGW_IMPORT extern
#define _INC_SETJMP
using jmp_buf = char[256];

// Microsoft's has no such function.
#define sincos mingw_sincos
#include <cmath>
#undef sincos
