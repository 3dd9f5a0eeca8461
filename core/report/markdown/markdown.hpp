#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace aneprof {

// A user's text as inline code, so that it can hold no markup, link or mention. A long one is cut short.
std::string markdown_code(std::string_view text);

// Rows under a heading. Cells are Markdown already.
class MarkdownSection {
 public:
  // Without columns, it is a list.
  MarkdownSection(std::string title, std::vector<std::string> columns)
      : title_(std::move(title)), columns_(std::move(columns)) {}

  void add(const std::vector<std::string>& cells);
  // Says how many rows it leaves out. Empty if it has none.
  std::string text(std::size_t most_rows) const;

 private:
  std::string title_;
  std::vector<std::string> columns_;
  std::vector<std::string> rows_;
};

}  // namespace aneprof
