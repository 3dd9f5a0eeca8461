#pragma once

#include "server/jobs/compare/compare_plan.hpp"

namespace aneprof {

// Runs the plan for each compute-unit setting of the job, and judges the settings together.
JobOutcome compare_settings(const Job& job, const ComparePlan& plan, const JobRun& run);

}  // namespace aneprof
