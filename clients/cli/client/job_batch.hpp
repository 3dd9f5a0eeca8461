#pragma once

#include <utility>
#include <vector>

#include "clients/cli/client/daemon_client.hpp"
#include "clients/cli/terminal/exit_status.hpp"

namespace aneprof {

// Submits the jobs of one command, and waits for them.
class JobBatch {
 public:
  // With `logs_stages`, each stage is also printed to stderr as a permanent line.
  JobBatch(DaemonClient& daemon, ExitStatus status, bool logs_stages = false)
      : daemon_(daemon), status_(status), logs_stages_(logs_stages) {}

  const std::vector<Job>& jobs() const { return jobs_; }
  // Returns the worst exit status so far.
  ExitStatus status() const { return status_; }

  // A job that the daemon refuses is reported, and does not stop the others.
  void submit(JobRequest request, const std::vector<ModelDescription>& models);
  // Submits a job for each of the model's enumerated shapes, or one for its default shape if it has none.
  void submit_each_shape(JobRequest request, const ModelDescription& model);
  void adopt(std::vector<Job> submitted) {
    jobs_ = std::move(submitted);
    are_adopted_ = true;
  }
  // Shows the jobs' progress until all have ended. Ctrl-C cancels them.
  void wait();

 private:
  void note(ExitStatus status);
  void wait_for(Job& job);
  void cancel();

  DaemonClient& daemon_;
  ExitStatus status_;
  bool logs_stages_;
  // Adopted jobs belong to a batch on the daemon, so they cannot be resubmitted one by one.
  bool are_adopted_ = false;
  std::vector<Job> jobs_;
};

}  // namespace aneprof
