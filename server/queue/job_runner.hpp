#pragma once

#include <optional>
#include <string>
#include <thread>

#include "server/fleet/queue_news.hpp"
#include "server/jobs/facilities.hpp"
#include "server/queue/machine_lock.hpp"
#include "server/store/jobs/attempts.hpp"

namespace aneprof {

// Runs the stored jobs on this machine, one at a time, on a thread of its own.
class JobRunner {
 public:
  struct Premises {
    Database& database;
    Seat seat;
    MachineLock machine_lock;
    std::filesystem::path kept_outcome_file;
    QueueNews& news;
    const Shutdown& shutdown;
  };

  JobRunner(Premises premises, const Facilities& facilities)
      : premises_(std::move(premises)),
        facilities_(facilities),
        attempts_(premises_.database, premises_.seat) {}
  JobRunner(const JobRunner&) = delete;
  JobRunner& operator=(const JobRunner&) = delete;
  ~JobRunner() { stop(); }

  void start();
  // Kills the running job's worker, and puts that job back in the queue.
  void stop();

 private:
  void serve();
  void recover_from(const Failure& fault);
  void report_trouble(const Failure& fault);
  void require_a_fit_disk() const;
  std::optional<MachineLock::Hold> take_the_machine() const;
  void tell_of_obstacle(const std::optional<std::string>& obstacle) const;
  // Returns whether there was a job.
  bool run_next();
  JobOutcome outcome_of(const Job& job, std::uint64_t cancels_before);
  void finish(const Job& job, const JobOutcome& outcome);

  Premises premises_;
  const Facilities& facilities_;
  Attempts attempts_;
  bool has_reported_trouble_ = false;
  std::thread thread_;
};

// Stores the outcome that the last daemon could not, unless its job has gone to another machine since.
void deliver_kept_outcome(Database& database, const std::filesystem::path& file);

}  // namespace aneprof
