#pragma once

#include <string>
#include <string_view>

namespace aneprof {

// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. Text that already
// has apostrophes before such a start gets one more, so that an import can remove exactly one.
inline bool needs_apostrophe(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' ");
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos;
}

inline std::string without_apostrophe(const std::string& cell) {
  return cell.starts_with('\'') && needs_apostrophe(cell) ? cell.substr(1) : cell;
}

// A raw control character would reach the terminal of whoever prints the file, so it is escaped as in Excel's
// format, such as _x001B_. In text that already looks like an escape, the first underscore becomes _x005F_.
std::string with_controls_escaped(std::string_view text);
std::string with_controls_restored(std::string_view cell);

}  // namespace aneprof
