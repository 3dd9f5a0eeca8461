#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace aneprof {

// Formats a user's text as inline code, so that it can hold no markup, link or mention. Truncates long text.
std::string markdown_code(std::string_view text);

// Collects rows under a heading. Cells must already be Markdown.
class MarkdownSection {
 public:
  // A section without columns is rendered as a list.
  MarkdownSection(std::string title, std::vector<std::string> columns)
      : title_(std::move(title)), columns_(std::move(columns)) {}

  void add(const std::vector<std::string>& cells);
  // Renders up to `most_rows` rows, and says how many it omits. Returns an empty string if there are no rows.
  std::string text(std::size_t most_rows) const;

 private:
  std::string title_;
  std::vector<std::string> columns_;
  std::vector<std::string> rows_;
};

}  // namespace aneprof
