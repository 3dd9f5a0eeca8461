#include "server/queue/job_queue.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "core/documents/json_text.hpp"
#include "core/report/reproducing_command.hpp"
#include "core/system/platform.hpp"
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

// On a full disk, every queued job would otherwise start and fail within moments.
void require_a_writable_disk(const std::filesystem::path& scratch) {
  constexpr std::size_t trial_bytes = std::size_t{64} * 1024;
  const std::filesystem::path trial = scratch / "trial";
  const Descriptor file = Descriptor::open(trial, O_WRONLY | O_CREAT | O_TRUNC);
  std::filesystem::remove(trial);
  file.write_all(std::string(trial_bytes, ' '));
}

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
  if (const std::optional<std::string> earlier =
          writer_.check_submission(idempotency, request.supersede.has_value()))
    return *earlier;

  NewJob job = admit(request, facilities_, reader_);
  job.idempotency = idempotency;
  std::string id = writer_.add(job);
  note_change();
  return id;
}

std::string JobQueue::submit_batch(const BatchRequest& request,
                                   const std::optional<std::string>& idempotency_key) {
  const std::optional<Idempotency> idempotency = idempotency_of(idempotency_key, to_json_text(request));
  if (const std::optional<std::string> earlier = writer_.check_batch(idempotency)) return *earlier;

  NewBatch batch = admit_batch(request, facilities_, reader_);
  batch.idempotency = idempotency;
  std::string id = writer_.add_batch(batch, request);
  note_change();
  return id;
}

void JobQueue::cancel(const std::string& id) {
  writer_.request_cancel(id);
  note_change();
}

void JobQueue::set_state(QueueState state) {
  writer_.set_queue_state(state);
  spdlog::info("The queue is {}", name_of(state));
  note_change();
}

// Any change may move other jobs in the queue, or cancel the running one.
void JobQueue::note_change() {
  watchers_.wake_all();
  const std::scoped_lock lock(mutex_);
  if (!running_id_.empty() && reader_.is_being_canceled(running_id_)) running_is_canceled_ = true;
  changed_.notify_one();
}

void JobQueue::pause_after_fault() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, retry_pause, [this] { return shutdown_.is_requested(); });
}

void JobQueue::start() {
  writer_.recover_interrupted();
  if (const QueueState state = reader_.queue().state; state != QueueState::open)
    spdlog::warn("The queue is {}, until `aneprof queue resume`", name_of(state));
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
  std::string last_fault;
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
      last_fault.clear();
    } catch (const std::exception& exception) {
      if (std::exchange(last_fault, exception.what()) != exception.what())
        spdlog::error("The queue failed, and will keep trying: {:?}", last_fault);
      lost_track = true;
      pause_after_fault();
    }
  }
}

void JobQueue::sweep_what_the_last_daemon_left() {
  // Another daemon's worker may be using those files.
  if (const auto machine = machine_lock_.acquire([this] { return shutdown_.is_requested(); }))
    facilities_.coreml_storage.sweep();
}

void JobQueue::wait_for_work() {
  if (!reader_.has_jobs_to_start()) release_free_memory();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return shutdown_.is_requested() || reader_.has_jobs_to_start(); });
}

void JobQueue::run_next() {
  require_a_writable_disk(facilities_.scratch);
  const std::optional<Descriptor> machine =
      machine_lock_.acquire([this] { return shutdown_.is_requested(); });
  const std::optional<Job> job = machine ? claim() : std::nullopt;
  if (!job) return;
  spdlog::info("Job {} started on {:?}", job->id, job->model.name);
  facilities_.metrics.count_start(*job);
  watchers_.wake_all();

  JobOutcome outcome = outcome_of(*job);
  if (outcome.result)
    outcome.result->reproduce = reproducing_command(job->request, job->model.id, *outcome.result);
  if (outcome.error && outcome.error->is(ErrorCode::shutting_down)) {
    writer_.put_back(*job);
    spdlog::info("Job {} went back to the queue", job->id);
  } else {
    finish(*job, outcome);
    spdlog::info("Job {} {}{}", job->id, name_of(outcome.state),
                 outcome.error ? fmt::format(": {:?}", outcome.error->detail) : "");
  }
  watchers_.wake_all();
}

// A full disk must not cost the result.
void JobQueue::finish(const Job& job, const JobOutcome& outcome) {
  facilities_.metrics.count_end(job, outcome.state);
  for (bool has_complained = false;; has_complained = true) {
    try {
      writer_.finish(job, outcome);
      return;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::disk_full || shutdown_.is_requested()) throw;
    }
    if (!has_complained) spdlog::error("Job {} has ended, and its result waits for room on the disk", job.id);
    pause_after_fault();
  }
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
    try {
      writer_.record_progress(job, progress);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::disk_full) throw;
    }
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
