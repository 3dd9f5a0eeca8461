#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/documents/model_check.hpp"
#include "core/model/graph/probe.hpp"

namespace aneprof {

// Says which value a rule watches while the model is simulated, and from which size it is a fault.
struct Watch {
  Probe probe;
  double from = 0;
};

struct Rule {
  std::string code;
  FindingKind kind = FindingKind::load;
  Severity severity = Severity::warning;
  // {op} and {found} are filled in with the first op that has the fault, and with what the detector found.
  std::string message;
  std::string fix;
  std::vector<std::string> recipes;
  // An empty list stands for every chip.
  std::vector<Chip> chips;
  Omittable<Watch> watch;
  std::vector<std::string> seen_on;
  std::vector<std::string> evidence;
};

// Returns the rules of each kind's rules.json, with those of loading first.
const std::vector<Rule>& check_rules();
const Rule& rule_with_code(std::string_view code);
bool applies_to(const Rule& rule, Chip chip);

// Reads the files of those names in core/check/recipes. Returns nothing for an empty list.
Omittable<std::vector<Recipe>> recipes_named(const std::vector<std::string>& names);

// Returns the contents of the data files under core/check, by their paths there.
std::map<std::string, std::string_view> check_data();

}  // namespace aneprof
