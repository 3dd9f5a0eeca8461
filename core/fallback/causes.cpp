#include "core/fallback/causes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "core/check/rules/rule_book.hpp"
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

void advise(FallbackReason& reason, const Cause& cause, const std::vector<const Step*>& members) {
  std::vector<std::string> fixes;
  std::vector<std::string> recipes;
  const auto add_new = [](std::vector<std::string>& list, const std::string& entry) {
    if (std::ranges::count(list, entry) == 0) list.push_back(entry);
  };
  for (const Step* step : members) {
    const auto own = std::ranges::find_if(cause.own_fixes, [&](const OwnFix& one) {
      return one.purpose == step->purpose || std::ranges::count(one.ops, step->op.type) > 0;
    });
    const bool has_own = own != cause.own_fixes.end();
    add_new(fixes, has_own ? own->fix : cause.fix);
    for (const std::string& name : has_own ? own->recipes : cause.recipes) {
      add_new(recipes, name);
    }
  }
  reason.fix = fmt::to_string(fmt::join(fixes, " "));
  reason.recipes = recipes_named(recipes);
}

}  // namespace aneprof
