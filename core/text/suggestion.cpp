#include "core/text/suggestion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <limits>
#include <numeric>
#include <utility>

namespace aneprof {
namespace {

constexpr std::size_t longest_compared = 64;
constexpr std::size_t shortest_abbreviation = 3;

bool same_letter(unsigned char a, unsigned char b) {
  return std::tolower(a) == std::tolower(b);
}

bool begins_with(std::string_view text, std::string_view start) {
  return start.size() > shortest_abbreviation &&
         std::ranges::equal(text.substr(0, start.size()), start, same_letter);
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (same_letter(letter, to[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string suggest(std::string_view unknown, const std::vector<std::string>& known) {
  if (known.empty()) return "There are none to choose from.";
  unknown = unknown.substr(0, longest_compared);

  const std::string* nearest = nullptr;
  // A prefix match ranks above any typo, so that CPU_AND_NE does not suggest cpu_and_gpu.
  std::pair least(true, std::numeric_limits<std::size_t>::max());
  for (const std::string& name : known) {
    const std::size_t distance = edit_distance(unknown, std::string_view(name).substr(0, longest_compared));
    const bool is_typo = distance <= std::max<std::size_t>(2, name.size() / 3) && 2 * distance < name.size();
    const bool is_part = unknown.size() >= shortest_abbreviation && name.find(unknown) != std::string::npos;
    const bool is_start = begins_with(name, unknown);
    const std::pair remoteness(!is_start, distance);
    if ((is_typo || is_part || is_start || begins_with(unknown, name)) && remoteness < least) {
      nearest = &name;
      least = remoteness;
    }
  }
  if (nearest != nullptr) return fmt::format("Did you mean {:?}?", *nearest);
  return fmt::format("Choose from: {}.", fmt::join(known, ", "));
}

std::string alternatives_text(std::vector<std::string> choices) {
  if (choices.size() < 2) return fmt::to_string(fmt::join(choices, ""));
  const std::string last = std::move(choices.back());
  choices.pop_back();
  return fmt::format("{} or {}", fmt::join(choices, ", "), last);
}

}  // namespace aneprof
