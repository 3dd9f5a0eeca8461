#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/documents/model_diff.hpp"
#include "core/protocol/launch.hpp"

namespace aneprof {

// Says where an op runs and what it costs, on any one scale.
struct PlacedOp {
  std::string stage;
  std::string name;
  std::string type;
  std::optional<Device> device;
  double cost = 0;
};

struct OpDifferences {
  std::vector<MovedOp> moved;
  // These are the few ops that add most to the cost, with the largest addition first.
  std::vector<SlowerOp> slower;
};

// `pairs` links the ops by their places in the graphs. If it is empty, ops of one name are linked.
OpDifferences compare_placed_ops(const std::vector<PlacedOp>& base, const std::vector<PlacedOp>& candidate,
                                 std::span<const OpPair> pairs, ComputeUnits units);

}  // namespace aneprof
