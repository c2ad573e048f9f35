// Catch2 3 is a compiled library, which no package has for these targets. Version 2 is one header.
#pragma once

#include <catch2/catch.hpp>

// Version 2 cannot skip, so tests that need outside data are built only where it exists.
#define SKIP(reason) FAIL(reason)
