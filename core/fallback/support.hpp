#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/fallback/knowledge.hpp"
#include "core/fallback/op_facts.hpp"

namespace aneprof {

// Holds the rules' verdict on one op for one chip.
struct Support {
  // Lists every cause that rejects the op, starting with the cause that Core ML would report.
  std::vector<std::string> causes;
  // Points to the first cause's rule, or else the rule that accepts the op. Null means there is no evidence.
  const SupportRule* rule = nullptr;
  Confidence confidence = Confidence::low;
  std::optional<std::string> message;
};

// Says what a prediction is for.
struct PredictionTarget {
  Chip chip = default_chip;
  int ios_version = newest_ios_version;
};

Support judge_support(const OpFacts& op, PredictionTarget target);

}  // namespace aneprof
