#include "core/text/csv_cell.hpp"

#include <fmt/format.h>

#include <charconv>
#include <optional>

namespace aneprof {
namespace {

constexpr std::size_t csv_escape_bytes = 7;
// UTF-8 encodes the control characters 0x80 to 0x9F as this byte followed by the character's own code.
constexpr char lead_of_high_controls = '\xC2';

// A quoted cell can hold a tab or a line feed as it is.
bool is_escaped_in_csv(unsigned code) {
  return (code < 0x20 && code != '\t' && code != '\n') || (code >= 0x7F && code <= 0x9F);
}

std::optional<unsigned> csv_escape_at_start_of(std::string_view text) {
  if (text.size() < csv_escape_bytes || !text.starts_with("_x00") || text[6] != '_') return std::nullopt;
  unsigned code = 0;
  const bool is_hex = std::from_chars(&text[4], &text[6], code, 16).ptr == &text[6];
  return is_hex && (is_escaped_in_csv(code) || code == '_') ? std::optional(code) : std::nullopt;
}

}  // namespace

std::string with_controls_escaped(std::string_view text) {
  std::string cell;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const bool is_high = text[index] == lead_of_high_controls && index + 1 < text.size();
    const auto code = static_cast<unsigned char>(text[is_high ? index + 1 : index]);
    if ((is_high == (code >= 0x80) && is_escaped_in_csv(code)) || text.substr(index).starts_with("_x00")) {
      cell += fmt::format("_x{:04X}_", code);
      index += is_high ? 1 : 0;
    } else {
      cell += text[index];
    }
  }
  return cell;
}

std::string with_controls_restored(std::string_view cell) {
  std::string text;
  while (!cell.empty()) {
    const std::optional<unsigned> code = csv_escape_at_start_of(cell);
    if (code >= 0x80U) text += lead_of_high_controls;
    text += code ? static_cast<char>(*code) : cell.front();
    cell.remove_prefix(code ? csv_escape_bytes : 1);
  }
  return text;
}

}  // namespace aneprof
