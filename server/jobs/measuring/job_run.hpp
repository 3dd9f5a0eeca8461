#pragma once

#include "server/fleet/lab.hpp"
#include "server/jobs/measuring/job_launches.hpp"
#include "server/models/fallback_analyser.hpp"
#include "server/models/model_differ.hpp"
#include "server/store/history/neighbours.hpp"

namespace aneprof {

// Holds the dependencies of a job's procedure. The procedure's caller holds the machine's lock.
struct JobRun {
  // This describes the machine at the start of the job.
  const Machine& machine;
  JobLaunches& launches;
  const Workspace& workspace;
  const EngineHosts& engines;
  FallbackAnalyser& fallbacks;
  ModelDiffer& differ;
  const NeighbourFinder& neighbours;
  const Lab& lab;
};

// Placement is predicted for the machine's own chip, if there are rules for it.
inline Chip chip_to_predict_for(const JobRun& run) {
  return chip_of(run.machine).value_or(default_chip);
}

// Runs a step that the job can do without. Returns its error, unless that ends the job.
std::optional<std::string> try_optional_step(const std::function<void()>& step);

// Returns a request with the fields that every launch of the engine needs.
LaunchRequest request_to(const EngineInfo& engine, const std::filesystem::path& cache_directory,
                         const JobRun& run);

// Stores each output that the launch gives, and names its blob in the result.
LaunchResult launch_saving_outputs(const JobRun& run, LaunchRequest request, LaunchKind kind,
                                   Measurement& measurement, LaunchNumber which);

// Runs `work`, and sets the measurement's status. An exception becomes the measurement's error.
void attempt(Measurement& measurement, const std::function<void()>& work);

// Returns a job's state and error. The job succeeds if any measurement did and nothing stopped the job.
JobOutcome outcome_of_measurements(const std::vector<Measurement>& measurements, const JobLaunches& launches);

}  // namespace aneprof
