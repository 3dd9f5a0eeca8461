#pragma once

#include <optional>

#include "core/system/files.hpp"
#include "server/jobs/measuring/job_launches.hpp"

namespace aneprof {

bool all_reach(const std::vector<OutputAccuracy>& outputs, double least_snr_db);
// Returns the files that a launch wrote to its outputs directory, keyed by output name.
std::map<std::string, std::string> saved_files_of(const LaunchResult& launch,
                                                  const std::filesystem::path& folder);

// Compares the outputs of each setting of one job with the float32 lowering, which it runs at most once.
class AccuracyCheck {
 public:
  AccuracyCheck(const Workspace& workspace, JobLaunches& launches)
      : workspace_(workspace), launches_(launches), folder_(workspace.scratch) {}

  // `request` is the same as for the setting's other launches. A failed launch is only a warning.
  void add_to(Measurement& measurement, LaunchRequest request);

 private:
  const LaunchResult& reference(LaunchRequest request, Measurement& measurement);

  const Workspace& workspace_;
  JobLaunches& launches_;
  TemporaryDirectory folder_;
  std::optional<LaunchResult> reference_;
  std::optional<Failure> reference_failure_;
};

}  // namespace aneprof
