#include "server/queue/job_queue.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "core/documents/json_text.hpp"
#include "core/report/reproducing_command.hpp"
#include "server/queue/admission.hpp"
#include "server/queue/batch_admission.hpp"
#include "server/queue/compare_procedure.hpp"
#include "server/queue/doctor_procedure.hpp"
#include "server/queue/fallback_procedure.hpp"
#include "server/queue/profile_procedure.hpp"

namespace aneprof {
namespace {

// After a fault of the store, such as a full disk.
constexpr std::chrono::seconds retry_pause(1);

}  // namespace

JobQueue::JobQueue(Database& database, Facilities facilities, MachineLock machine_lock, Watchers& watchers,
                   Shutdown& shutdown)
    : reader_(database),
      writer_(database, facilities.limits.max_queued_jobs),
      facilities_(std::move(facilities)),
      machine_lock_(std::move(machine_lock)),
      watchers_(watchers),
      shutdown_(shutdown) {}

std::string JobQueue::submit(const JobRequest& request, const std::optional<std::string>& idempotency_key) {
  const std::optional<Idempotency> idempotency = idempotency_of(idempotency_key, to_json_text(request));
  if (const std::optional<std::string> earlier = writer_.check_submission(idempotency)) return *earlier;

  NewJob job = admit(request, facilities_, reader_);
  job.idempotency = idempotency;
  std::string id = writer_.add(job);
  const std::scoped_lock lock(mutex_);
  changed_.notify_one();
  return id;
}

std::string JobQueue::submit_batch(const BatchRequest& request,
                                   const std::optional<std::string>& idempotency_key) {
  const std::optional<Idempotency> idempotency = idempotency_of(idempotency_key, to_json_text(request));
  if (const std::optional<std::string> earlier = writer_.check_batch(idempotency)) return *earlier;

  NewBatch batch = admit_batch(request, facilities_, reader_);
  batch.idempotency = idempotency;
  std::string id = writer_.add_batch(batch);
  const std::scoped_lock lock(mutex_);
  changed_.notify_one();
  return id;
}

void JobQueue::cancel(const std::string& id) {
  writer_.request_cancel(id);
  watchers_.wake_all();
  const std::scoped_lock lock(mutex_);
  if (id == running_id_) running_is_canceled_ = true;
}

void JobQueue::start() {
  writer_.recover_interrupted();
  runner_ = std::thread([this] { serve(); });
}

void JobQueue::stop() {
  {
    const std::scoped_lock lock(mutex_);
    shutdown_.request();
    changed_.notify_one();
  }
  if (runner_.joinable()) runner_.join();
}

void JobQueue::serve() {
  bool lost_track = false;
  bool has_swept = !facilities_.coreml_storage.folders();
  while (!shutdown_.is_requested()) {
    try {
      if (lost_track) {
        writer_.recover_interrupted();
        watchers_.wake_all();
        lost_track = false;
      }
      if (!std::exchange(has_swept, true)) sweep_what_the_last_daemon_left();
      wait_for_work();
      run_next();
    } catch (const std::exception& exception) {
      spdlog::error("The queue failed, and will try again: {}", exception.what());
      lost_track = true;
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, retry_pause, [this] { return shutdown_.is_requested(); });
    }
  }
}

void JobQueue::sweep_what_the_last_daemon_left() {
  // Another daemon's worker may be using those files.
  if (const auto machine = machine_lock_.acquire([this] { return shutdown_.is_requested(); }))
    facilities_.coreml_storage.sweep();
}

void JobQueue::wait_for_work() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return shutdown_.is_requested() || reader_.has_queued_jobs(); });
}

void JobQueue::run_next() {
  const std::optional<Descriptor> machine =
      machine_lock_.acquire([this] { return shutdown_.is_requested(); });
  const std::optional<Job> job = machine ? claim() : std::nullopt;
  if (!job) return;
  spdlog::info("Job {} started on {:?}", job->id, job->model.name);
  watchers_.wake_all();

  JobOutcome outcome = outcome_of(*job);
  if (outcome.result)
    outcome.result->reproduce = reproducing_command(job->request, job->model.id, *outcome.result);
  if (outcome.error && outcome.error->is(ErrorCode::shutting_down)) {
    writer_.put_back(*job);
    spdlog::info("Job {} went back to the queue", job->id);
  } else {
    writer_.finish(*job, outcome);
    spdlog::info("Job {} {}{}", job->id, name_of(outcome.state),
                 outcome.error ? fmt::format(": {:?}", outcome.error->detail) : "");
  }
  watchers_.wake(job->id);
}

std::optional<Job> JobQueue::claim() {
  const std::scoped_lock lock(mutex_);
  std::optional<Job> job = writer_.claim_next();
  running_id_ = job ? job->id : "";
  running_is_canceled_ = false;
  return job;
}

JobOutcome JobQueue::outcome_of(const Job& job) {
  const auto record = [&](const Progress& progress) {
    writer_.record_progress(job, progress);
    watchers_.wake(job.id);
  };
  try {
    const JobControl control{.on_progress = record,
                             .is_canceled = [this] { return running_is_canceled_.load(); }};
    JobLaunches launches(job, facilities_, control);
    if (job.kind == JobKind::compare) return run_compare(job, facilities_, launches);
    if (job.kind == JobKind::fallback) return run_fallback(job, facilities_, launches);
    return job.kind == JobKind::doctor ? run_doctor(job, facilities_, launches)
                                       : run_profile(job, facilities_, launches);
  } catch (const std::exception& exception) {
    return {.state = JobState::failed, .error = to_failure(exception)};
  }
}

}  // namespace aneprof
