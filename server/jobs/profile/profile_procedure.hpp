#pragma once

#include "server/jobs/measuring/model_under_test.hpp"

namespace aneprof {

// Says what to do with each compute-unit setting. The doctor and a measured fallback have plans of their own.
struct ProfilePlan {
  bool is_cold = false;
  // If this is zero, nothing is timed, and the job only asks where the ops would run.
  int warm_launches = 0;
  PlanDepth depth = PlanDepth::devices;
  bool checks_accuracy = false;
  bool saves_outputs = false;
  // This is set if the figures go into the history, or are held to budgets.
  bool is_judged = false;
};

ProfilePlan profile_plan_of(const JobRequest& request);

// Runs the plan for each compute-unit setting of the job. The outcome has no history points.
JobOutcome measure_settings(const Job& job, const ProfilePlan& plan, const JobRun& run);

}  // namespace aneprof
