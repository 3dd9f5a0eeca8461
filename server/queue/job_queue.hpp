#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "server/queue/facilities.hpp"
#include "server/queue/machine_lock.hpp"
#include "server/queue/watchers.hpp"
#include "server/store/job_reader.hpp"
#include "server/store/job_writer.hpp"

namespace aneprof {

// Runs the stored jobs one at a time, in their turns, on a thread of its own.
class JobQueue {
 public:
  JobQueue(Database& database, Facilities facilities, MachineLock machine_lock, Watchers& watchers,
           Shutdown& shutdown);
  JobQueue(const JobQueue&) = delete;
  JobQueue& operator=(const JobQueue&) = delete;
  ~JobQueue() { stop(); }

  // Returns the job's id once the job and its model are on disk.
  std::string submit(const JobRequest& request, const std::optional<std::string>& idempotency_key);
  std::string submit_batch(const BatchRequest& request, const std::optional<std::string>& idempotency_key);
  std::vector<Job> add_imported(std::vector<NewJob> jobs) { return writer_.add_ended(std::move(jobs)); }
  // A running job ends shortly after this returns.
  void cancel(const std::string& id);
  void set_state(QueueState state);

  // Settles what the last daemon left running, then starts on the queue.
  void start();
  // Kills the running job's worker, and puts that job back for the next daemon.
  void stop();

 private:
  void note_change();
  void pause_after_fault();
  void serve();
  void sweep_what_the_last_daemon_left();
  void wait_for_work();
  void run_next();
  std::optional<Job> claim();
  void finish(const Job& job, const JobOutcome& outcome);
  JobOutcome outcome_of(const Job& job);

  JobReader reader_;
  JobWriter writer_;
  Facilities facilities_;
  MachineLock machine_lock_;
  Watchers& watchers_;
  Shutdown& shutdown_;

  // Guards the running job's id, and is held across a claim so that no cancel can slip between the two.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string running_id_;
  std::atomic<bool> running_is_canceled_ = false;
  std::thread runner_;
};

}  // namespace aneprof
