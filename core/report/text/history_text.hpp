#pragma once

#include <string>
#include <vector>

#include "core/documents/history/history.hpp"

namespace aneprof {

// history_text() renders a table for each series, oldest point first.
constexpr std::size_t usual_history_rows = 10;
std::string history_text(const std::vector<Series>& history, std::size_t most_rows = usual_history_rows);
std::string changes_text(const std::vector<Change>& changes);

}  // namespace aneprof
