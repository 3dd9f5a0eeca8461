#include "core/report/markdown/markdown.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"

namespace aneprof {
namespace {

std::string cut_short(std::string text) {
  constexpr std::size_t longest = 600;
  if (text.size() <= longest) return text;
  std::size_t end = longest;
  while ((static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) {
    --end;
  }
  return text.substr(0, end) + "…";
}

// Nothing is markup inside a code span, and only a run of backticks as long as its fence can end it.
std::string code_span(const std::string& text) {
  std::string fence = "`";
  while (text.find(fence) != std::string::npos) {
    fence += '`';
  }
  // A renderer drops one space from each end if both have one. That keeps a backtick apart from the fence.
  const bool needs_padding = text.starts_with('`') || text.ends_with('`') ||
                             (text.starts_with(' ') && text.find_first_not_of(' ') != std::string::npos);
  return fmt::format("{0}{1}{2}{1}{0}", fence, needs_padding ? " " : "", text);
}

}  // namespace

std::string markdown_code(std::string_view text) {
  const std::string shown = cut_short(printable(text));
  if (shown.find_first_of("|\\") == std::string::npos && !shown.empty()) return code_span(shown);
  // Renderers disagree on pipes and backslashes between backticks in a table, but not on character
  // references.
  std::string escaped;
  for (const unsigned char letter : shown) {
    escaped += std::ispunct(letter) != 0 && letter != '-' && letter != ','
                   ? fmt::format("&#{};", static_cast<int>(letter))
                   : std::string(1, static_cast<char>(letter));
  }
  return fmt::format("<code>{}</code>", escaped);
}

void MarkdownSection::add(const std::vector<std::string>& cells) {
  rows_.push_back(columns_.empty() ? fmt::format("- {}\n", fmt::join(cells, " "))
                                   : fmt::format("| {} |\n", fmt::join(cells, " | ")));
}

std::string MarkdownSection::text(std::size_t most_rows) const {
  if (rows_.empty()) return "";
  std::string text = fmt::format("### {}\n\n", title_);
  if (!columns_.empty())
    text += fmt::format("| {} |\n|{}|\n", fmt::join(columns_, " | "),
                        fmt::join(std::vector<std::string>(columns_.size(), "---"), "|"));
  const auto shown = std::span(rows_).first(std::min(rows_.size(), most_rows));
  text += fmt::format("{}\n", fmt::join(shown, ""));
  if (shown.size() < rows_.size())
    text += fmt::format("And {} more, which the JSON has.\n\n",
                        grouped_text(std::ssize(rows_) - std::ssize(shown)));
  return text;
}

}  // namespace aneprof
