#pragma once

#include <optional>
#include <string>
#include <thread>

#include "server/fleet/queue_news.hpp"
#include "server/fleet/tool_watch.hpp"
#include "server/jobs/job_executor.hpp"
#include "server/launch/false_starts.hpp"
#include "server/launch/inspector.hpp"
#include "server/queue/machine_lock.hpp"
#include "server/runtime/metrics.hpp"
#include "server/store/jobs/attempts.hpp"

namespace aneprof {

// Runs the stored jobs on this machine, one at a time, on a thread of its own.
class JobRunner {
 public:
  struct Dependencies {
    const JobExecutor& executor;
    Inspector& inspector;
    const FalseStarts& false_starts;
    const Lab& lab;
    ToolWatch& tools;
    QueueNews& news;
    Metrics& metrics;
    const Shutdown& shutdown;
  };

  JobRunner(Database& database, const MachineSession& session, MachineLock machine_lock,
            const Dependencies& dependencies)
      : session_(session),
        machine_lock_(std::move(machine_lock)),
        attempts_(database, session),
        executor_(dependencies.executor),
        inspector_(dependencies.inspector),
        false_starts_(dependencies.false_starts),
        lab_(dependencies.lab),
        tools_(dependencies.tools),
        news_(dependencies.news),
        metrics_(dependencies.metrics),
        shutdown_(dependencies.shutdown) {}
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
  void clear_trouble();
  void require_a_fit_disk() const;
  // Returns why the worker cannot even describe this machine, or nothing if it can.
  std::optional<std::string> fault_of_the_worker() const;
  void wait_for_the_worker();
  std::optional<MachineLock::Hold> take_the_machine() const;
  void tell_of_obstacle(const std::optional<std::string>& obstacle) const;
  // Returns whether there was a job.
  bool run_next();
  // Returns nothing if the job must go back into the queue, because it may have lacked a worker.
  std::optional<JobOutcome> outcome_of(const Job& job, std::uint64_t cancels_before);
  void finish(const Job& job, const JobOutcome& outcome);

  MachineSession session_;
  MachineLock machine_lock_;
  Attempts attempts_;
  const JobExecutor& executor_;
  Inspector& inspector_;
  const FalseStarts& false_starts_;
  const Lab& lab_;
  ToolWatch& tools_;
  QueueNews& news_;
  Metrics& metrics_;
  const Shutdown& shutdown_;
  bool has_reported_trouble_ = false;
  std::thread thread_;
};

}  // namespace aneprof
