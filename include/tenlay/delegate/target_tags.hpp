#pragma once

#include "tenlay/core/config.hpp"

namespace tenlay {

/// These stand for the targets that have no settings.
struct ethos_u55_by_executorch {};
struct ethos_u85_by_vela {};
struct ethos_u85_by_executorch {};
struct tosa_level_8k {};

}  // namespace tenlay
