#include "core/report/parts/wrapping.hpp"

#include <fmt/format.h>

#include <ranges>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"

namespace aneprof {

std::string some_of(const std::vector<std::string>& items, std::size_t width) {
  std::string text;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index > 0 && text.size() + items[index].size() > width)
      return fmt::format("{} and {} more", text,
                         grouped_text(static_cast<std::int64_t>(items.size() - index)));
    text += (index > 0 ? ", " : "") + printable(items[index]);
  }
  return text;
}

std::string wrapped(std::string_view lead, const std::string& text) {
  constexpr std::size_t screen_width = 100;
  const std::string shown = printable(text);
  std::string lines(lead);
  std::size_t column = lead.size();
  for (const auto word : std::views::split(shown, ' ')) {
    if (column > lead.size() && column + word.size() >= screen_width) {
      lines += '\n' + std::string(column = lead.size(), ' ');
    }
    lines += ' ' + std::string(word.begin(), word.end());
    column += word.size() + 1;
  }
  return lines + '\n';
}

}  // namespace aneprof
