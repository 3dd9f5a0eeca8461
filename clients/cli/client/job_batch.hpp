#pragma once

#include <utility>
#include <vector>

#include "clients/cli/client/daemon_client.hpp"
#include "clients/cli/terminal/exit_status.hpp"

namespace aneprof {

// The jobs of one command.
class JobBatch {
 public:
  // With `logs_stages`, each stage gets a line of stderr that stays.
  JobBatch(DaemonClient& daemon, ExitStatus status, bool logs_stages = false)
      : daemon_(daemon), status_(status), logs_stages_(logs_stages) {}

  const std::vector<Job>& jobs() const { return jobs_; }
  // The worst so far.
  ExitStatus status() const { return status_; }

  // A job that the daemon refuses is reported, and does not stop the others.
  void submit(JobRequest request, const std::vector<ModelDescription>& models);
  // One job for each of the model's enumerated shapes, or else one for its default.
  void submit_each_shape(JobRequest request, const ModelDescription& model);
  void adopt(std::vector<Job> submitted) {
    jobs_ = std::move(submitted);
    are_adopted_ = true;
  }
  // Shows their progress until all have ended. Ctrl-C cancels them.
  void wait();

 private:
  void note(ExitStatus status);
  void wait_for(Job& job);
  void cancel();

  DaemonClient& daemon_;
  ExitStatus status_;
  bool logs_stages_;
  // The jobs of a daemon's batch cannot be submitted again by themselves.
  bool are_adopted_ = false;
  std::vector<Job> jobs_;
};

}  // namespace aneprof
