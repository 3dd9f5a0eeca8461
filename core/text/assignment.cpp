#include "core/text/assignment.hpp"

namespace aneprof {
namespace {

std::size_t backslashes_at_end_of(std::string_view text) {
  return text.size() - (text.find_last_not_of('\\') + 1);
}

}  // namespace

std::optional<Assignment> Assignment::parse(std::string_view text) {
  std::string name;
  for (std::size_t equals = text.find('='); equals != std::string_view::npos; equals = text.find('=')) {
    const std::size_t backslashes = backslashes_at_end_of(text.substr(0, equals));
    name += text.substr(0, equals - ((backslashes + 1) / 2));
    text.remove_prefix(equals + 1);
    if (backslashes % 2 == 0) return Assignment{.name = std::move(name), .value = std::string(text)};
    name += '=';
  }
  return std::nullopt;
}

std::string Assignment::text() const {
  std::string text;
  for (const char letter : name) {
    if (letter == '=') text.append(backslashes_at_end_of(text) + 1, '\\');
    text += letter;
  }
  return text.append(backslashes_at_end_of(text), '\\') + '=' + value;
}

}  // namespace aneprof
