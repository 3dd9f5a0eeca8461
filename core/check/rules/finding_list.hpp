#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/check/rules/rule_book.hpp"
#include "core/model/dataflow/op_origins.hpp"

namespace aneprof {

// Gathers faults into one finding for each rule.
class FindingList {
 public:
  FindingList(Chip chip, const OpOrigins& origins) : chip_(chip), origins_(origins) {}

  // `operation` is null for a fault of the whole model. Returns null if the rule is for other chips.
  CheckFinding* add(std::string_view code, const Operation* operation, const std::string& found);

  // The errors come first, and then the rules keep their order.
  std::vector<CheckFinding> finish() &&;

 private:
  Chip chip_;
  const OpOrigins& origins_;
  std::map<const Rule*, CheckFinding> findings_;
};

}  // namespace aneprof
