#include "core/json/json_pieces.hpp"

#include <nlohmann/json.hpp>

#include <optional>
#include <utility>

namespace aneprof {
namespace {

constexpr std::string_view json_spaces = " \t\r\n";

// Visits each piece of text between the commas and colons of the outermost brackets.
void for_each_piece(std::string_view json, const std::function<void(std::string_view)>& visit) {
  std::size_t start = json.find_first_of("[{") + 1;
  int depth = 1;
  bool is_in_a_string = false;
  for (std::size_t index = start; index < json.size() && depth > 0; ++index) {
    const char letter = json[index];
    if (letter == '\\') ++index;
    if (letter == '"') is_in_a_string = !is_in_a_string;
    if (is_in_a_string) continue;
    if (letter == '[' || letter == '{') ++depth;
    if (letter == ']' || letter == '}') --depth;
    if (depth == 0 || (depth == 1 && (letter == ',' || letter == ':'))) {
      const std::string_view piece = json.substr(start, index - start);
      if (opening_of(piece) != ' ') visit(piece);
      start = index + 1;
    }
  }
}

}  // namespace

void for_each_element(std::string_view json, const std::function<void(std::string_view)>& visit) {
  if (opening_of(json) == '[') for_each_piece(json, visit);
}

void for_each_member(std::string_view json,
                     const std::function<void(const std::string& key, std::string_view value)>& visit) {
  if (opening_of(json) != '{') return;
  std::optional<std::string> key;
  for_each_piece(json, [&](std::string_view piece) {
    if (key) {
      visit(*std::exchange(key, std::nullopt), piece);
    } else {
      key = nlohmann::json::parse(piece).get<std::string>();
    }
  });
}

char opening_of(std::string_view json) {
  const std::size_t first = json.find_first_not_of(json_spaces);
  return first == std::string_view::npos ? ' ' : json[first];
}

}  // namespace aneprof
