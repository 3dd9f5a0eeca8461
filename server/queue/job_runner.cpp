#include "server/queue/job_runner.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include "core/json/json_text.hpp"
#include "core/system/platform.hpp"
#include "server/jobs/admission/admission.hpp"
#include "server/jobs/admission/reproducing_command.hpp"
#include "server/jobs/compare/compare_procedure.hpp"
#include "server/jobs/doctor/doctor_procedure.hpp"
#include "server/jobs/fallback/fallback_procedure.hpp"
#include "server/jobs/profile/profile_procedure.hpp"
#include "server/store/jobs/job_endings.hpp"
#include "server/store/sql/outages.hpp"

namespace aneprof {
namespace {

// After a fault of the store, such as a full disk.
constexpr std::chrono::seconds retry_pause(1);

// A measurement goes on without it.
void unless_the_store_is_out(const std::function<void()>& work) {
  const Patience none;
  try {
    work();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::disk_full && !is_outage(error)) throw;
  }
}

// Before the job's time starts, and so before any timed loop.
std::vector<LocalFile> fetch_files_of(const Job& job, const Facilities& facilities) {
  std::vector<LocalFile> files = fetch_input_files(job.request, facilities.blobs);
  std::ranges::move(facilities.models.fetch(job.model.id), std::back_inserter(files));
  if (job.request.base)
    std::ranges::move(facilities.models.fetch(job.request.base->id.value()), std::back_inserter(files));
  return files;
}

void keep_outcome(const KeptOutcome& kept, const std::filesystem::path& file) try {
  const std::filesystem::path unfinished = file.native() + ".part";
  write_file(unfinished, to_json_text(kept));
  move_into_place(unfinished, file);
} catch (const std::exception& exception) {
  spdlog::warn("The result of job {} is only in memory: {:?}", kept.job.id, exception.what());
}

}  // namespace

void JobRunner::start() {
  thread_ = std::thread([this] { serve(); });
}

void JobRunner::stop() {
  premises_.news.tell_of_shutdown();
  if (thread_.joinable()) thread_.join();
}

void JobRunner::serve() {
  std::optional<Failure> unsettled;
  std::string last_fault;
  bool has_swept = !facilities_.coreml_storage.folders();
  while (!premises_.shutdown.is_requested()) {
    try {
      if (unsettled) recover_from(*unsettled);
      unsettled.reset();
      // Another daemon's worker may be using the files that the last one left.
      if (const auto machine = std::exchange(has_swept, true) ? std::nullopt : take_the_machine())
        facilities_.coreml_storage.sweep();
      const std::uint64_t work_count = premises_.news.work_count();
      // So that trouble shows before a job comes.
      facilities_.blobs.require_fit_for_jobs();
      const bool has_run = attempts_.has_jobs_to_start() && run_next();
      last_fault.clear();
      if (has_run) continue;
      release_free_memory();
      premises_.news.wait_for_work_after(work_count);
    } catch (const std::exception& exception) {
      if (std::exchange(last_fault, exception.what()) != exception.what())
        spdlog::error("The queue failed, and will keep trying: {:?}", last_fault);
      if (!unsettled) unsettled = to_failure(exception);
      if (!is_outage(exception)) report_trouble(to_failure(exception));
      premises_.news.pause(retry_pause);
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
  premises_.news.tell_of_work();
  if (!has_reported_trouble_) return;
  require_a_fit_disk();
  facilities_.machines.set_trouble(premises_.seat, std::nullopt);
  has_reported_trouble_ = false;
}

void JobRunner::report_trouble(const Failure& fault) try {
  if (has_reported_trouble_) return;
  facilities_.machines.set_trouble(premises_.seat, fault.detail);
  has_reported_trouble_ = true;
} catch (const std::exception& exception) {
  spdlog::debug("The trouble could not be stored: {:?}", exception.what());
}

// On a full disk, every queued job would otherwise start and fail within moments.
void JobRunner::require_a_fit_disk() const {
  constexpr std::size_t trial_bytes = std::size_t{64} * 1024;
  const std::filesystem::path trial = facilities_.scratch / "trial";
  const Descriptor file = Descriptor::open(trial, O_WRONLY | O_CREAT | O_TRUNC);
  std::filesystem::remove(trial);
  file.write_all(std::string(trial_bytes, ' '));
  facilities_.blobs.require_fit_for_jobs();
}

std::optional<MachineLock::Hold> JobRunner::take_the_machine() const {
  constexpr double silent_wait_s = 1;
  const Stopwatch waiting;
  bool has_told = false;
  std::optional<MachineLock::Hold> hold = premises_.machine_lock.acquire([&] {
    if (waiting.seconds() > silent_wait_s && !std::exchange(has_told, true)) {
      const std::string obstacle = fmt::format(
          "Another process on {:?} holds the lock file {:?}, as a second daemon does while it measures.",
          premises_.seat.name, premises_.machine_lock.path().string());
      spdlog::info("The queue waits. {}", obstacle);
      tell_of_obstacle(obstacle);
    }
    return premises_.shutdown.is_requested();
  });
  if (has_told) tell_of_obstacle(std::nullopt);
  return hold;
}

void JobRunner::tell_of_obstacle(const std::optional<std::string>& obstacle) const {
  facilities_.machines.set_obstacle(premises_.seat, obstacle);
  premises_.news.tell_of_movement();
}

bool JobRunner::run_next() {
  QueueNews& news = premises_.news;
  require_a_fit_disk();
  const std::optional<MachineLock::Hold> machine = take_the_machine();
  const std::uint64_t cancels_before = news.cancel_count();
  const std::optional<Job> job = machine ? attempts_.claim_next() : std::nullopt;
  if (!job) return false;
  spdlog::info("Job {} started on {:?}", job->id, job->model.name);
  facilities_.metrics.count_start(*job);
  // Other machines may have been leaving jobs to this one while it was idle.
  news.tell_of_work();

  JobOutcome outcome = outcome_of(*job, cancels_before);
  if (outcome.result)
    outcome.result->reproduce = reproducing_command(job->request, job->model, *outcome.result);
  if (outcome.error && outcome.error->is(ErrorCode::shutting_down)) {
    attempts_.put_back();
    spdlog::info("Job {} went back to the queue", job->id);
  } else {
    finish(*job, outcome);
  }
  news.tell_of_movement();
  return true;
}

JobOutcome JobRunner::outcome_of(const Job& job, std::uint64_t cancels_before) {
  QueueNews& news = premises_.news;
  const auto record = [&](const Progress& progress) {
    unless_the_store_is_out([&] { attempts_.record_progress(job, progress); });
    news.tell_of_progress(job.id);
  };
  bool is_wanted = true;
  const auto is_canceled = [&] {
    if (const std::uint64_t cancels = news.cancel_count();
        is_wanted && std::exchange(cancels_before, cancels) != cancels)
      unless_the_store_is_out([&] { is_wanted = attempts_.is_still_wanted(job); });
    return !is_wanted;
  };
  const Patience patience([&, has_told = false]() mutable {
    if (!std::exchange(has_told, true)) spdlog::warn("Job {} waits for the database or the bucket", job.id);
    news.pause(retry_pause);
    premises_.shutdown.throw_if_requested();
    if (is_canceled()) throw Error(cancellation());
  });
  const Inspector::Interest interest([&] {
    premises_.shutdown.throw_if_requested();
    if (is_canceled()) throw Error(cancellation());
  });
  try {
    const std::vector<LocalFile> files = fetch_files_of(job, facilities_);
    const JobControl control{.on_progress = record, .is_canceled = is_canceled};
    JobLaunches launches(job, facilities_, control);
    if (job.kind == JobKind::compare) return run_compare(job, facilities_, launches);
    if (job.kind == JobKind::fallback) return run_fallback(job, facilities_, launches);
    return job.kind == JobKind::doctor ? run_doctor(job, facilities_, launches)
                                       : run_profile(job, facilities_, launches);
  } catch (const std::exception& exception) {
    Failure failure = to_failure(exception);
    return {.state = failure.is(ErrorCode::canceled) ? JobState::canceled : JobState::failed,
            .error = std::move(failure)};
  }
}

// Neither a full disk nor a database that is away must cost the result.
void JobRunner::finish(const Job& job, const JobOutcome& outcome) {
  facilities_.metrics.count_end(job, outcome.state);
  std::optional<bool> was_stored;
  for (bool is_first_try = true;; is_first_try = false) {
    unless_the_store_is_out([&] { was_stored = attempts_.finish(job, outcome); });
    if (was_stored) break;
    const bool is_fleet = facilities_.machines.is_fleet();
    if (is_first_try) {
      if (is_fleet) keep_outcome({.job = job, .outcome = outcome}, premises_.kept_outcome_file);
      spdlog::error("Job {} has ended, and its result waits for {}", job.id,
                    is_fleet ? "the database" : "room on the disk");
    }
    if (premises_.shutdown.is_requested()) return;
    premises_.news.pause(retry_pause);
  }
  std::filesystem::remove(premises_.kept_outcome_file);
  if (*was_stored) {
    spdlog::info("Job {} {}{}", job.id, name_of(outcome.state),
                 outcome.error ? fmt::format(": {:?}", outcome.error->detail) : "");
  } else {
    spdlog::warn("Job {} was no longer this machine's, so attempt {} is dropped", job.id, job.attempt);
  }
}

void deliver_kept_outcome(Database& database, const std::filesystem::path& file) {
  if (!std::filesystem::exists(file)) return;
  const auto kept = from_json_text<KeptOutcome>(read_file(file));
  if (Attempts(database, {.name = kept.job.machine.value()}).finish(kept.job, kept.outcome))
    spdlog::info("Job {} {}, and its result is now stored", kept.job.id, name_of(kept.outcome.state));
  std::filesystem::remove(file);
}

}  // namespace aneprof
