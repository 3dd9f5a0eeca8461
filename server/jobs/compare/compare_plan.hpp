#pragma once

#include "server/jobs/measuring/model_under_test.hpp"

namespace aneprof {

// Returns the request for the base side, with any engine, options and inputs of the base's own.
JobRequest request_for_base(const JobRequest& request, const ModelDescription& base, const Machine& machine);

struct ComparePlan {
  ModelIdentity base;
  JobRequest base_request;
  // The two sides take turns if this is set and both fit in memory.
  bool may_interleave = true;
  PlanDepth depth = PlanDepth::devices;
  bool compares_cold_loads = false;
  bool compares_tails = false;
  // These three are about the candidate alone.
  bool times_a_cold_load = false;
  bool checks_accuracy = false;
  bool saves_outputs = false;
};

ComparePlan compare_plan_of(const JobRequest& request, const JobRun& run);

}  // namespace aneprof
