#pragma once

#include <string>
#include <string_view>

namespace aneprof {

// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. Text that already
// has some before such a start gets one more, so that an import can take exactly one away.
inline bool needs_apostrophe(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' ");
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos;
}

inline std::string without_apostrophe(const std::string& cell) {
  return cell.starts_with('\'') && needs_apostrophe(cell) ? cell.substr(1) : cell;
}

}  // namespace aneprof
