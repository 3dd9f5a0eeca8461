#pragma once

#include <string>
#include <vector>

#include "core/documents/history.hpp"

namespace aneprof {

// A table for each series, oldest point first.
std::string history_text(const std::vector<Series>& history);
std::string changes_text(const std::vector<Change>& changes);

}  // namespace aneprof
