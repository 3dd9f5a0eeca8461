#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/documents/chip.hpp"

namespace aneprof {

BOOST_DEFINE_ENUM_CLASS(FindingKind, load, ane, numbers)
BOOST_DEFINE_ENUM_CLASS(Severity, error, warning)

// Holds a few lines of PyTorch or coremltools that cure a fault.
struct Recipe {
  std::string name;
  std::string code;
};

struct CheckFinding {
  std::string code;
  FindingKind kind = FindingKind::load;
  Severity severity = Severity::warning;
  // The list is empty if the whole model is meant. It has the first ops only, and `op_count` counts them all.
  std::vector<std::string> ops;
  std::int64_t op_count = 0;
  Omittable<std::string> function;
  Omittable<std::vector<std::string>> modules;
  std::string message;
  std::string fix;
  Omittable<std::vector<Recipe>> recipes;
  // These are the rewrites with which `aneprof fix` may cure it.
  Omittable<std::vector<std::string>> rewrites;
  std::vector<std::string> evidence;
  std::vector<std::string> seen_on;
};

struct NotChecked {
  FindingKind what = FindingKind::load;
  std::string why;
  // This is set if the check was not asked for, so that its absence does not keep the model from passing.
  Omittable<bool> by_choice;
};

struct ModelCheck {
  std::string source = "predicted";
  Chip chip = default_chip;
  Omittable<OperatingSystem> os;
  ModelIdentity model;
  Omittable<std::map<std::string, Shape>> shapes;
  bool passed = false;
  std::vector<CheckFinding> findings;
  std::vector<NotChecked> not_checked;
  // This is the predicted share of the cost, for the function that has the least of it.
  Omittable<double> ane_percent;
  // This counts the sets of inputs on which the model was simulated.
  Omittable<int> samples;
  // This is set if Core AI's compiler was asked, and `source` is then "compiled".
  Omittable<std::int64_t> ane_regions;
};

struct ModelCheckList {
  std::vector<ModelCheck> checks;
};

constexpr std::size_t most_ops_in_a_finding = 100;

// Up to this size, a check simulates a model's numbers without being asked to.
constexpr std::int64_t largest_simulated_by_default_bytes = std::int64_t{256} << 20;

inline bool is_error(const CheckFinding& finding) {
  return finding.severity == Severity::error;
}

inline bool stops_loading(const CheckFinding& finding) {
  return finding.kind == FindingKind::load && is_error(finding);
}

// No prediction for single ops holds if the model as a whole may be refused by the Neural Engine.
inline bool doubts_placement(const CheckFinding& finding) {
  return finding.kind == FindingKind::ane;
}

}  // namespace aneprof
