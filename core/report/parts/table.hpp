#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace aneprof {

// Returns the text unchanged, unless it has a character that could break a line or control a terminal. Such
// text is quoted and escaped.
std::string printable(std::string_view text);

enum class Align : std::uint8_t { left, right };

// Lays out plain text in aligned columns. Cells go through printable().
class Table {
 public:
  explicit Table(std::vector<Align> columns) : columns_(std::move(columns)) {}

  // A row may have fewer cells than there are columns. Its last cell then runs on, and widens no column.
  void add(const std::vector<std::string>& cells);
  std::string text(std::string_view indent = "") const;

 private:
  std::vector<Align> columns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace aneprof
