#include "core/check/rules/rule_book.hpp"

#include <algorithm>
#include <filesystem>

#include "core/json/json_reading.hpp"

namespace aneprof {

const std::vector<Rule>& check_rules() {
  static const std::vector<Rule> rules = [] {
    std::vector<Rule> all;
    for (const FindingKind kind : {FindingKind::load, FindingKind::ane, FindingKind::numbers}) {
      const auto first = std::ssize(all);
      json_mapping::read(json_mapping::Read::parse(check_data().at(name_of(kind) + "/rules.json")), all);
      std::for_each(all.begin() + first, all.end(), [kind](Rule& rule) { rule.kind = kind; });
    }
    return all;
  }();
  return rules;
}

const Rule& rule_with_code(std::string_view code) {
  const auto rule = std::ranges::find(check_rules(), code, &Rule::code);
  if (rule == check_rules().end()) throw Error(ErrorCode::internal, "No rules.json has {:?}.", code);
  return *rule;
}

bool applies_to(const Rule& rule, Chip chip) {
  return rule.chips.empty() || std::ranges::count(rule.chips, chip) > 0;
}

Omittable<std::vector<Recipe>> recipes_named(const std::vector<std::string>& names) {
  if (names.empty()) return std::nullopt;
  // The recipes are sorted into folders by subject, and a rule names only the file.
  static const auto by_name = [] {
    std::map<std::string, std::string_view> files;
    for (const auto& [path, text] : check_data()) {
      if (path.starts_with("recipes/")) files.emplace(std::filesystem::path(path).stem(), text);
    }
    return files;
  }();
  std::vector<Recipe> recipes;
  for (const std::string& name : names) {
    const std::string_view file = by_name.at(name);
    // Two empty lines end the imports, which every reader already has.
    recipes.push_back({.name = name, .code = std::string(file.substr(file.find("\n\n\n") + 3))});
  }
  return recipes;
}

}  // namespace aneprof
