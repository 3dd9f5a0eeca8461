#pragma once

#include "server/fleet/lab.hpp"
#include "server/jobs/measuring/job_launches.hpp"
#include "server/models/fallback_analyser.hpp"

namespace aneprof {

// What a job's procedure works with. Its caller holds the machine's lock.
struct JobRun {
  // The machine as it is when the job starts.
  const Machine& machine;
  JobLaunches& launches;
  const Workspace& workspace;
  const EngineHosts& engines;
  FallbackAnalyser& fallbacks;
  const Lab& lab;
};

// A request that has what every launch of that engine is told.
LaunchRequest request_to(const EngineInfo& engine, const std::filesystem::path& cache_directory,
                         const JobRun& run);

// Stores each output that the launch gives, and names its blob in the result.
LaunchResult launch_saving_outputs(const JobRun& run, LaunchRequest request, LaunchKind kind,
                                   Measurement& measurement, LaunchNumber which);

// Runs `work`, and gives the measurement its status and its error.
void attempt(Measurement& measurement, const std::function<void()>& work);

// A job's state and error: it succeeds if any measurement did, and nothing stopped it.
JobOutcome outcome_of_measurements(const std::vector<Measurement>& measurements, const JobLaunches& launches);

}  // namespace aneprof
