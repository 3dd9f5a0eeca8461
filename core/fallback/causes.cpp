#include "core/fallback/causes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "core/values/error.hpp"

namespace aneprof {
namespace {

// Removes quoted text, because a quoted name from the model could match a cause's fragment by accident.
std::string without_quotations(std::string_view message) {
  std::string kept;
  bool is_quoted = false;
  for (const char character : message) {
    if (character == '"') is_quoted = !is_quoted;
    if (!is_quoted) kept += character;
  }
  return kept;
}

}  // namespace

const Cause& cause_with_code(std::string_view code) {
  const auto cause = std::ranges::find(known_causes(), code, &Cause::code);
  if (cause == known_causes().end()) throw Error(ErrorCode::internal, "causes.json lacks {:?}.", code);
  return *cause;
}

std::string cause_of_message(std::string_view message) {
  const std::string words = without_quotations(message);
  for (const Cause& cause : known_causes()) {
    if (std::ranges::any_of(cause.fragments, [&](const std::string& fragment) {
          return words.find(fragment) != std::string::npos;
        }))
      return cause.code;
  }
  return "other_rejection";
}

std::string fix_for(const Cause& cause, const std::map<std::string, std::int64_t>& op_types) {
  std::vector<std::string> fixes;
  std::size_t advised_types = 0;
  for (const OwnFix& own : cause.own_fixes) {
    const auto types =
        std::ranges::count_if(own.ops, [&](const std::string& type) { return op_types.contains(type); });
    if (types > 0) fixes.push_back(own.fix);
    advised_types += types;
  }
  if (advised_types < op_types.size()) fixes.push_back(cause.fix);
  return fmt::to_string(fmt::join(fixes, " "));
}

}  // namespace aneprof
