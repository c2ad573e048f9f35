// Macros that other projects define, and that the headers must compile after.
#pragma once

// Those projects include the standard headers first.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

// NOLINTBEGIN(bugprone-macro-parentheses)
// Qt.
#define slots
#define signals public
#define emit
#define foreach(variable, container) for (variable : container)
#define forever for (;;)

// The Windows SDK.
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define small char
#define hyper long long
#define near
#define far
#define pascal
#define interface struct
#define IN
#define OUT
#define OPTIONAL
#define CONST const
#define ERROR 0

// Arduino.
#define abs(x) ((x) > 0 ? (x) : -(x))
#define round(x) ((x) >= 0 ? (long)((x) + 0.5) : (long)((x)-0.5))
#define sq(x) ((x) * (x))
#define bit(b) (1UL << (b))
#define word(...) makeWord(__VA_ARGS__)
#define constrain(x, low, high) min(max(x, low), high)
#define radians(x) ((x)*PI / 180)
#define degrees(x) ((x)*180 / PI)
#define F(text) (text)
#define B0 0
#define B1 1
#define PI 3.14
#define HIGH 1
#define LOW 0
#define INPUT 0
#define OUTPUT 1
#define DEFAULT 1

// Many others.
#define MIN(a, b) min(a, b)
#define MAX(a, b) max(a, b)
#define CLAMP(x, low, high) min(max(x, low), high)
// NOLINTEND(bugprone-macro-parentheses)
