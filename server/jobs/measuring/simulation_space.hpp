#pragma once

#include "core/system/files.hpp"
#include "server/jobs/measuring/job_run.hpp"

namespace aneprof {

// Holds the folders of one launch that runs a model on ONNX Runtime for its numbers, and not for its time.
class SimulationSpace {
 public:
  explicit SimulationSpace(const Workspace& workspace)
      : workspace_(workspace), model_folder_(workspace.scratch), cache_folder_(workspace.scratch) {}

  // Lays the model out, and returns a request with the job's inputs and samples.
  LaunchRequest prepare(const ModelDescription& model, const JobRequest& request) const;

 private:
  const Workspace& workspace_;
  TemporaryDirectory model_folder_;
  TemporaryDirectory cache_folder_;
};

}  // namespace aneprof
