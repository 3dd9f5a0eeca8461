#pragma once

#include <list>
#include <map>

#include "core/system/files.hpp"
#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// Makes each side's launches plan their inputs together. The first gives the expected outputs.
void make_partners(LaunchRequest& leader, LaunchRequest& follower);

// Holds the outputs of each setting against the job's reference, which it runs once for each set of inputs.
class AccuracyCheck {
 public:
  AccuracyCheck(const JobRequest& job, const JobRun& run) : job_(job), run_(run) {}

  // `request` is the same as for the setting's other launches. A failed launch is only a warning.
  void add_to(Measurement& measurement, LaunchRequest request);

  // Returns whether the expected outputs come from elsewhere than the model that is checked.
  bool is_independent_of(const Digest& model) const;

 private:
  struct Expected {
    LaunchResult launch;
    std::optional<Failure> failure;
  };

  // Gives `request` its expected outputs, and returns how they were made.
  Accuracy expect(LaunchRequest& request, Measurement& measurement);
  // Holds each output that the reference lacks against the model itself in float32.
  void check_unpaired_outputs(Accuracy& accuracy, LaunchRequest request, Measurement& measurement);
  const LaunchResult& run_in_float32(LaunchRequest request, Measurement& measurement);
  std::optional<bool> judge(const Accuracy& accuracy, const ModelDescription& model) const;

  const JobRequest& job_;
  const JobRun& run_;
  std::list<TemporaryDirectory> folders_;
  // The key stands for the model that is checked, and its shapes.
  std::map<std::string, Expected> expected_;
};

}  // namespace aneprof
