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

// A control character would reach the terminal of whoever prints the file. It is written as Excel's own
// format has it, such as _x001B_, and text that already looks like that starts with _x005F_ for its
// underscore.
std::string with_controls_escaped(std::string_view text);
std::string with_controls_restored(std::string_view cell);

}  // namespace aneprof
