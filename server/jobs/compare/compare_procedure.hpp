#pragma once

#include "core/documents/history/job_outcome.hpp"
#include "server/jobs/measuring/job_run.hpp"
#include "server/jobs/measuring/model_under_test.hpp"

namespace aneprof {

// Returns the request for the base side: it has the base's model, and any engine and options of the base.
JobRequest request_for_base(const JobRequest& request, const Machine& machine);

struct ComparePlan {
  ModelIdentity base;
  JobRequest base_request;
  int pairs = 0;
  // The two sides take turns if this is set and both fit in memory.
  bool may_interleave = true;
  PlanDepth depth = PlanDepth::devices;
  bool compares_outputs = false;
  bool compares_tails = false;
  // A suite asks for these two on its model, whether the model is recorded or compared.
  bool checks_accuracy = false;
  bool saves_outputs = false;
};

ComparePlan compare_plan_of(const JobRequest& request, const Machine& machine);

// Runs the plan for each compute-unit setting of the job, and judges the settings together.
JobOutcome compare_settings(const Job& job, const ComparePlan& plan, const JobRun& run);

}  // namespace aneprof
