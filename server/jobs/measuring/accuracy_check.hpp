#pragma once

#include <optional>

#include "core/system/files.hpp"
#include "server/jobs/measuring/job_launches.hpp"

namespace aneprof {

bool all_reach(const std::vector<OutputAccuracy>& outputs, double least_snr_db);
// By output name, what a launch wrote to its outputs directory.
std::map<std::string, std::string> saved_files_of(const LaunchResult& launch,
                                                  const std::filesystem::path& folder);

// Compares each setting of one job with the float32 lowering, which it runs at most once.
class AccuracyCheck {
 public:
  AccuracyCheck(const Workspace& workspace, JobLaunches& launches)
      : workspace_(workspace), launches_(launches), folder_(workspace.scratch) {}

  // `request` is that of the setting's other launches. A failure here is only a warning.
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
