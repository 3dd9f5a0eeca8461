#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace aneprof {

// The text as it is, unless it has something that could break a line or drive a terminal. Then it is quoted
// and escaped.
std::string printable(std::string_view text);

enum class Align : std::uint8_t { left, right };

// Aligned columns of plain text. Cells go through printable().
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
