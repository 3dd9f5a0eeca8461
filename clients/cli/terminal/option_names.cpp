#include "clients/cli/terminal/option_names.hpp"

#include <utility>

namespace aneprof {
namespace {

std::set<std::string>& command_flags() {
  static std::set<std::string> flags;
  return flags;
}

}  // namespace

void set_command_flags(std::set<std::string> flags) {
  command_flags() = std::move(flags);
}

std::string with_one_name_per_option(std::string_view text) {
  constexpr std::string_view between = "` (--";
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz_.-";
  std::string result;
  for (std::size_t at = text.find(between); at != std::string_view::npos; at = text.find(between)) {
    const std::size_t field = text.substr(0, at).find_last_not_of(letters);
    const std::size_t flag = at + between.size();
    const std::size_t end = text.find_first_not_of(letters, flag);
    if (field == std::string_view::npos || text[field] != '`' || end == std::string_view::npos ||
        text[end] != ')') {
      result += text.substr(0, flag);
      text.remove_prefix(flag);
      continue;
    }
    const std::string name(text.substr(flag, end - flag));
    result += text.substr(0, field);
    result += command_flags().contains(name) ? "--" + name : std::string(text.substr(field, at + 1 - field));
    text.remove_prefix(end + 1);
  }
  return result.append(text);
}

}  // namespace aneprof
