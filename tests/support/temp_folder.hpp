#pragma once

#include "support/temp_folder.hpp"

namespace testing {

using support::contents_of;
using support::temp_folder;

}  // namespace testing
