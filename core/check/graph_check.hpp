#pragma once

#include <vector>

#include "core/check/rules/detector.hpp"
#include "core/check/rules/finding_list.hpp"
#include "core/protocol/launch.hpp"

namespace aneprof {

struct GraphCheck {
  std::vector<CheckFinding> findings;
  std::vector<NotChecked> not_checked;
};

Subject subject_of(const StageFlow& stage, const LaunchRequest& request);

// Applies every rule that needs no run. `stages` must be the flow of `model`.
GraphCheck check_graph(const CoreMlModel& model, const ModelFlow& stages, const OpOrigins& origins,
                       const LaunchRequest& request);

}  // namespace aneprof
