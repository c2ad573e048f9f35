// A titled table of the lab's report.
#pragma once

#include <string>
#include <vector>

namespace lab {

using cells = std::vector<std::vector<std::string>>;

/// A part of the answer. Its rows start with a header, unless there are none.
struct finding {
  std::string title;
  cells rows;
  std::size_t text_columns;  ///< The rest are numbers.
};

/// Cut in the middle to a length that suits a table.
std::string shortened(const std::string& name);

/// The first `texts` columns are set to the left.
std::string aligned(const cells& rows, std::size_t texts);

std::string as_text(const finding& part);

}  // namespace lab
