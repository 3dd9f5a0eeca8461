#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/fallback/knowledge.hpp"
#include "core/fallback/op_facts.hpp"

namespace aneprof {

// What the rules say of one op on one chip.
struct Support {
  // Every cause that rejects it, the one that Core ML would give first.
  std::vector<std::string> causes;
  // The rule of the first cause, or else the one that accepts it. Null if there is no evidence either way.
  const SupportRule* rule = nullptr;
  Confidence confidence = Confidence::low;
  std::optional<std::string> message;
};

Support judge_support(const OpFacts& op, Chip chip);

}  // namespace aneprof
