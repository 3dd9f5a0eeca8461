#include "server/queue/job_runner.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include "core/system/platform.hpp"
#include "server/store/jobs/job_endings.hpp"
#include "server/store/sql/outages.hpp"

namespace aneprof {
namespace {

// The runner waits this long before it retries after a fault of the store, such as a full disk.
constexpr std::chrono::seconds retry_pause(1);

// Ignores a full disk or a database outage, so that the measurement continues.
void unless_the_store_is_out(const std::function<void()>& work) {
  const OutageRetries no_retries;
  try {
    work();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::disk_full && !is_outage(error)) throw;
  }
}

}  // namespace

void JobRunner::start() {
  thread_ = std::thread([this] { serve(); });
}

void JobRunner::stop() {
  news_.tell_of_shutdown();
  if (thread_.joinable()) thread_.join();
}

void JobRunner::serve() {
  std::optional<Failure> unsettled;
  std::string last_fault;
  bool has_swept = executor_.engines().outside_folders().empty();
  while (!shutdown_.is_requested()) {
    try {
      if (unsettled) recover_from(*unsettled);
      unsettled.reset();
      // The first sweep takes the lock, as another daemon's worker may be using the previous daemon's files.
      if (const auto machine = std::exchange(has_swept, true) ? std::nullopt : take_the_machine())
        executor_.engines().sweep();
      const std::uint64_t work_count = news_.work_count();
      // This is checked while the queue is idle too, so that trouble shows before a job comes.
      executor_.workspace().blobs.require_fit_for_jobs();
      // In a fleet, each heartbeat wakes this loop, so the other daemons soon learn of a new tool here.
      tools_.notice_changes();
      const bool has_run = attempts_.has_jobs_to_start() && run_next();
      last_fault.clear();
      if (has_run) continue;
      release_free_memory();
      news_.wait_for_work_after(work_count);
    } catch (const std::exception& exception) {
      if (std::exchange(last_fault, exception.what()) != exception.what())
        spdlog::error("The queue failed, and will keep trying: {:?}", last_fault);
      if (!unsettled) unsettled = to_failure(exception);
      if (!is_outage(exception)) report_trouble(to_failure(exception));
      news_.pause(retry_pause);
    }
  }
}

void JobRunner::recover_from(const Failure& fault) {
  // A claim may have been stored just as the connection broke.
  if (fault.is(ErrorCode::store_unavailable)) {
    attempts_.put_back();
  } else {
    attempts_.recover_interrupted();
  }
  tell_of_obstacle(std::nullopt);
  news_.tell_of_work();
  if (!has_reported_trouble_) return;
  require_a_fit_disk();
  clear_trouble();
}

void JobRunner::report_trouble(const Failure& fault) try {
  if (has_reported_trouble_) return;
  lab_.machines().set_trouble(session_, fault.detail);
  has_reported_trouble_ = true;
} catch (const std::exception& exception) {
  spdlog::debug("The trouble could not be stored: {:?}", exception.what());
}

void JobRunner::clear_trouble() {
  lab_.machines().set_trouble(session_, std::nullopt);
  has_reported_trouble_ = false;
}

// On a full disk, every queued job would otherwise start and fail within moments.
void JobRunner::require_a_fit_disk() const {
  constexpr std::size_t trial_bytes = std::size_t{64} * 1024;
  const std::filesystem::path trial = executor_.workspace().scratch / "trial";
  const Descriptor file = Descriptor::open(trial, O_WRONLY | O_CREAT | O_TRUNC);
  std::filesystem::remove(trial);
  file.write_all(std::string(trial_bytes, ' '));
  executor_.workspace().blobs.require_fit_for_jobs();
}

std::optional<std::string> JobRunner::fault_of_the_worker() const try {
  inspector_.probe();
  return std::nullopt;
} catch (const LaunchError& error) {
  return error.detail_with_stderr();
} catch (const std::exception& exception) {
  return exception.what();
}

// Without a worker, every queued job would start and fail within moments.
void JobRunner::wait_for_the_worker() {
  const std::optional<std::string> fault = fault_of_the_worker();
  if (fault && !shutdown_.is_requested()) {
    const std::string obstacle = fmt::format(
        "The worker on {:?} does not start. If aneprof was upgraded there, restart its daemon. {}",
        session_.name, *fault);
    spdlog::error("The queue waits: {:?}", obstacle);
    report_trouble(make_failure(ErrorCode::worker_crashed, obstacle));
    tell_of_obstacle(obstacle);
  }
  // The first pause is taken in any case, so that a fault which only jobs meet cannot spin the queue.
  news_.pause(retry_pause);
  if (!fault) return;
  while (!shutdown_.is_requested() && fault_of_the_worker()) {
    news_.pause(retry_pause);
  }
  tell_of_obstacle(std::nullopt);
  clear_trouble();
}

std::optional<MachineLock::Hold> JobRunner::take_the_machine() const {
  constexpr double silent_wait_s = 1;
  const Stopwatch waiting;
  bool has_told = false;
  std::optional<MachineLock::Hold> hold = machine_lock_.acquire([&] {
    if (waiting.seconds() > silent_wait_s && !std::exchange(has_told, true)) {
      const std::string obstacle = fmt::format(
          "Another process on {:?} holds the lock file {:?}, as a second daemon does while it measures.",
          session_.name, machine_lock_.path().string());
      spdlog::info("The queue waits. {}", obstacle);
      tell_of_obstacle(obstacle);
    }
    return shutdown_.is_requested();
  });
  if (has_told) tell_of_obstacle(std::nullopt);
  return hold;
}

void JobRunner::tell_of_obstacle(const std::optional<std::string>& obstacle) const {
  lab_.machines().set_obstacle(session_, obstacle);
  news_.tell_of_movement();
}

bool JobRunner::run_next() {
  require_a_fit_disk();
  std::optional<MachineLock::Hold> machine = take_the_machine();
  const std::uint64_t cancels_before = news_.cancel_count();
  const std::optional<Job> job = machine ? attempts_.claim_next() : std::nullopt;
  if (!job) return false;
  spdlog::info("Job {} started on {:?}", job->id, job->model.name);
  metrics_.count_start(*job);
  // Other machines may have been leaving jobs to this one while it was idle.
  news_.tell_of_work();

  const std::optional<JobOutcome> outcome = outcome_of(*job, cancels_before);
  if (!outcome || (outcome->error && outcome->error->is(ErrorCode::shutting_down))) {
    attempts_.put_back();
    spdlog::info("Job {} went back to the queue", job->id);
  } else {
    finish(*job, *outcome);
  }
  news_.tell_of_movement();
  machine.reset();
  if (!outcome) wait_for_the_worker();
  return true;
}

std::optional<JobOutcome> JobRunner::outcome_of(const Job& job, std::uint64_t cancels_before) {
  const auto record = [&](const Progress& progress) {
    unless_the_store_is_out([&] { attempts_.record_progress(job, progress); });
    news_.tell_of_progress(job.id);
  };
  bool is_wanted = true;
  const auto is_canceled = [&] {
    if (const std::uint64_t cancels = news_.cancel_count();
        is_wanted && std::exchange(cancels_before, cancels) != cancels)
      unless_the_store_is_out([&] { is_wanted = attempts_.is_still_wanted(job); });
    return !is_wanted;
  };
  const OutageRetries retries([&, has_told = false]() mutable {
    if (!std::exchange(has_told, true)) spdlog::warn("Job {} waits for the database or the bucket", job.id);
    news_.pause(retry_pause);
    shutdown_.throw_if_requested();
    if (is_canceled()) throw Error(cancellation());
  });
  const Inspector::Interest interest([&] {
    shutdown_.throw_if_requested();
    if (is_canceled()) throw Error(cancellation());
  });
  const std::uint64_t refused_before = false_starts_.refused;
  const std::uint64_t silent_before = false_starts_.silent;
  JobOutcome outcome = executor_.run(job, {.on_progress = record, .is_canceled = is_canceled});
  if (outcome.state == JobState::canceled) return outcome;
  if (false_starts_.refused != refused_before) return std::nullopt;
  // The probe can wait behind other inspections, so it runs here, where a cancellation still ends it.
  if (false_starts_.silent != silent_before && fault_of_the_worker()) return std::nullopt;
  return outcome;
}

// Retries until the outcome is stored, so that neither a full disk nor a database outage loses the result.
void JobRunner::finish(const Job& job, const JobOutcome& outcome) {
  metrics_.count_end(job, outcome.state);
  std::optional<bool> was_stored;
  for (bool is_first_try = true;; is_first_try = false) {
    unless_the_store_is_out([&] { was_stored = attempts_.finish(job, outcome); });
    if (was_stored) break;
    if (is_first_try) {
      const std::string awaited = lab_.keep_undelivered({.job = job, .outcome = outcome});
      spdlog::error("Job {} has ended, and its result waits for {}", job.id, awaited);
    }
    if (shutdown_.is_requested()) return;
    news_.pause(retry_pause);
  }
  lab_.drop_undelivered();
  if (*was_stored) {
    spdlog::info("Job {} {}{}", job.id, name_of(outcome.state),
                 outcome.error ? fmt::format(": {:?}", outcome.error->detail) : "");
  } else {
    spdlog::warn("Job {} was no longer this machine's, so attempt {} is dropped", job.id, job.attempt);
  }
}

}  // namespace aneprof
