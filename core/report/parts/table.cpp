#include "core/report/parts/table.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace aneprof {
namespace {

// One very long name must not push every other row's cells off the screen.
constexpr std::size_t widest_column = 72;

// Returns the width in terminal cells, up to widest_column. fmt's padding reveals which characters are wide.
std::size_t display_width(const std::string& text) {
  return widest_column - (fmt::formatted_size("{:{}}", text, widest_column) - text.size());
}

}  // namespace

std::string printable(std::string_view text) {
  const std::string escaped = fmt::format("{:?}", text);
  const auto harmless_escapes = std::ranges::count(text, '"') + std::ranges::count(text, '\\');
  return std::ssize(escaped) == std::ssize(text) + harmless_escapes + 2 ? std::string(text) : escaped;
}

void Table::add(const std::vector<std::string>& cells) {
  std::ranges::transform(cells, std::back_inserter(rows_.emplace_back()), printable);
}

std::string Table::text(std::string_view indent) const {
  const auto runs_on = [&](const std::vector<std::string>& row, std::size_t column) {
    return row.size() < columns_.size() && column + 1 == row.size();
  };
  std::vector<std::size_t> widths(columns_.size());
  for (const auto& row : rows_) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (!runs_on(row, column)) widths.at(column) = std::max(widths.at(column), display_width(row[column]));
    }
  }

  std::string text;
  for (const auto& row : rows_) {
    std::string line(indent);
    for (std::size_t column = 0; column < row.size(); ++column) {
      const bool to_the_right = columns_[column] == Align::right && !runs_on(row, column);
      line += to_the_right ? fmt::format("{:>{}}  ", row[column], widths[column])
                           : fmt::format("{:<{}}  ", row[column], widths[column]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace aneprof
