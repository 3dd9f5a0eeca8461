#include "server/store/job_writer.hpp"

#include "core/documents/json_text.hpp"
#include "core/documents/result_detail.hpp"
#include "server/store/history_store.hpp"
#include "server/store/job_events.hpp"
#include "server/store/job_reader.hpp"
#include "server/store/queue_order.hpp"

namespace aneprof {
namespace {

// A job that was running at two deaths of the daemon may well be their cause.
constexpr int max_interruptions = 2;

void refuse_while_draining(Connection& connection) {
  if (queue_state(connection) != QueueState::draining) return;
  throw Error(ErrorCode::draining, "The queue is draining, and takes no new jobs until an admin resumes it.");
}

void require_room(Connection& connection, std::int64_t max_queued_jobs, std::int64_t new_jobs = 1) {
  const Row queued = connection.query("SELECT COUNT(*) AS count FROM jobs WHERE state = 'queued'").front();
  if (queued["count"].integer() + new_jobs > max_queued_jobs) {
    throw Error(ErrorCode::queue_full,
                "The queue would pass its limit of {} jobs (--max-queued-jobs). Try again later.",
                max_queued_jobs);
  }
}

std::optional<Row> find_attempt(Connection& connection, const Job& claimed) {
  return connection.query_one(
      "SELECT id, cancel_requested FROM jobs WHERE id = ? AND attempt = ? AND state = 'running'",
      {claimed.id, claimed.attempt});
}

void end_job(Connection& connection, const std::string& id, JobState state, std::optional<Failure> error,
             Timestamp time = Timestamp::now()) {
  if (state == JobState::canceled && error) {
    if (const auto successor = find_job_row(connection, id)["superseded_by"].optional_text())
      error->detail = fmt::format("It was superseded by {}.", *successor);
  }
  JobEvent event{.type = EventType::finished, .time = time, .state = state};
  if (error) event.error = *error;
  connection.execute("UPDATE jobs SET state = ?, finished_at = ?, error = ?, progress = NULL WHERE id = ?",
                     {state, event.time, error ? to_json_text(*error) : SqlValue(), id});
  add_event(connection, id, event);
  connection.execute(
      "UPDATE jobs SET detail_bytes = COALESCE((SELECT OCTET_LENGTH(complete) FROM results WHERE job_id = "
      "jobs.id), 0) + "
      "(SELECT SUM(OCTET_LENGTH(event)) FROM events WHERE job_id = jobs.id) WHERE id = ?",
      {id});
}

void cancel_or_mark(Connection& connection, const std::vector<Row>& jobs) {
  for (const Row& job : jobs) {
    const auto state = job["state"].enumerator<JobState>();
    if (state == JobState::queued) end_job(connection, job["id"].text(), JobState::canceled, cancellation());
    if (state == JobState::running)
      connection.execute("UPDATE jobs SET cancel_requested = 1 WHERE id = ?", {job["id"]});
  }
  pass_on_turns(connection, jobs);
}

// The jobs of one commit belong to one push, and so spare each other.
void supersede(Connection& connection, const auto& request, const std::string& successor) {
  if (!request.supersede) return;
  cancel_or_mark(
      connection,
      connection.query(
          "UPDATE jobs SET superseded_by = ? WHERE supersede_key = ? AND state IN ('queued', 'running') AND "
          "submitter IS NOT DISTINCT FROM ? AND NOT COALESCE(commit_id = ?, FALSE) RETURNING id, state, "
          "lane, turn",
          {successor, request.supersede, request.submitter, request.context.commit}));
}

void end_with(Connection& connection, const std::string& id, const JobOutcome& outcome, Timestamp time) {
  if (outcome.result) {
    connection.execute("INSERT INTO results (job_id, summary, complete) VALUES (?, ?, ?)",
                       {id, to_json_text(with_detail(*outcome.result, {})), to_json_text(*outcome.result)});
  }
  for (const Series& series : outcome.history) {
    add_points(connection, series);
  }
  end_job(connection, id, outcome.state, outcome.error, time);
}

void insert_job(Connection& connection, const NewJob& job, const std::optional<std::string>& batch_id = {},
                Timestamp now = Timestamp::now()) {
  const JobContext& context = job.request.context;
  connection.execute(
      "INSERT INTO jobs (id, kind, state, created_at, model_id, model_name, project, benchmark, branch, "
      "commit_id, batch_id, idempotency_key, request_digest, request, submitter, supersede_key) "
      "VALUES (?, ?, 'queued', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {job.id, job.request.kind, now, job.model.id, job.model.name, project_of(context),
       benchmark_of(context, job.model.name), context.branch, context.commit, batch_id,
       job.idempotency ? job.idempotency->key : SqlValue(),
       job.idempotency ? job.idempotency->request_digest : SqlValue(), to_json_text(job.request),
       job.request.submitter, job.request.supersede});
  connection.execute("UPDATE models SET used_at = ? WHERE id IN (?, ?)",
                     {now, job.model.id, job.request.base.value_or(BaseReference()).id});
  add_event(connection, job.id, {.type = EventType::queued, .time = now, .state = JobState::queued});
  if (!job.outcome) {
    give_turn(connection, job.id, job.request, batch_id);
    return;
  }
  connection.execute("UPDATE jobs SET attempt = 1, started_at = ? WHERE id = ?", {now, job.id});
  end_with(connection, job.id, *job.outcome, now);
}

// Reading each job back would take a third of an import's time.
Job summary_of_ended(NewJob job, Timestamp time) {
  JobOutcome& outcome = job.outcome.value();
  if (outcome.result) outcome.result = with_detail(std::move(*outcome.result), {});
  return {.id = std::move(job.id),
          .kind = job.request.kind,
          .state = outcome.state,
          .submitter = job.request.submitter,
          .attempt = 1,
          .created_at = time,
          .started_at = time,
          .finished_at = time,
          .model = std::move(job.model),
          .request = std::move(job.request),
          .error = std::move(outcome.error),
          .result = std::move(outcome.result)};
}

void requeue_unless_canceled(Connection& connection, const Row& job) {
  const std::string& id = job["id"].text();
  if (job["cancel_requested"].integer() != 0) {
    end_job(connection, id, JobState::canceled, cancellation());
    return;
  }
  connection.execute("UPDATE jobs SET state = 'queued', started_at = NULL, progress = NULL WHERE id = ?",
                     {id});
  add_event(connection, id, {.type = EventType::queued, .time = Timestamp::now(), .state = JobState::queued});
}

}  // namespace

Failure cancellation() {
  return make_failure(ErrorCode::canceled, "The job was canceled.");
}

std::optional<std::string> JobWriter::check_submission(const std::optional<Idempotency>& idempotency,
                                                       bool may_make_room) const {
  std::optional<std::string> id;
  database_.read([&](Connection& connection) {
    id = find_repeat(connection, "jobs", idempotency);
    if (id) return;
    refuse_while_draining(connection);
    if (!may_make_room) require_room(connection, max_queued_jobs_);
  });
  return id;
}

std::string JobWriter::add(const NewJob& job) {
  std::optional<std::string> earlier;
  database_.write([&](Connection& connection) {
    earlier = find_repeat(connection, "jobs", job.idempotency);
    if (earlier) return;
    refuse_while_draining(connection);
    if (!job.request.same_push.value_or(false)) supersede(connection, job.request, "job " + job.id);
    require_room(connection, max_queued_jobs_);
    insert_job(connection, job);
  });
  return earlier.value_or(job.id);
}

std::vector<Job> JobWriter::add_ended(std::vector<NewJob> jobs) {
  std::vector<std::optional<std::string>> earlier(jobs.size());
  std::vector<Timestamp> times(jobs.size());
  database_.write_in_bulk([&](Connection& connection) {
    for (std::size_t index = 0; index < jobs.size(); ++index) {
      earlier[index] = find_repeat(connection, "jobs", jobs[index].idempotency);
      times[index] = Timestamp::now();
      if (!earlier[index]) insert_job(connection, jobs[index], std::nullopt, times[index]);
    }
  });
  std::vector<Job> summaries;
  summaries.reserve(jobs.size());
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const std::optional<std::string>& id = earlier[index];
    summaries.push_back(id ? JobReader(database_).get(*id, {.ops = false, .samples = false})
                           : summary_of_ended(std::move(jobs[index]), times[index]));
  }
  return summaries;
}

std::optional<std::string> JobWriter::check_batch(const std::optional<Idempotency>& idempotency) const {
  std::optional<std::string> id;
  database_.read([&](Connection& connection) {
    id = find_repeat(connection, "batches", idempotency);
    if (!id) refuse_while_draining(connection);
  });
  return id;
}

std::string JobWriter::add_batch(const NewBatch& batch, const BatchRequest& request) {
  std::optional<std::string> earlier;
  database_.write([&](Connection& connection) {
    earlier = find_repeat(connection, "batches", batch.idempotency);
    if (earlier) return;
    refuse_while_draining(connection);
    supersede(connection, request, "batch " + batch.plan.id);
    for (const NewJob& job : batch.jobs) {
      if (!job.request.same_push.value_or(false))
        supersede(connection, job.request, "batch " + batch.plan.id);
    }
    require_room(connection, max_queued_jobs_, std::ssize(batch.jobs));
    connection.execute(
        "INSERT INTO batches (id, idempotency_key, request_digest, plan) VALUES (?, ?, ?, ?)",
        {batch.plan.id, batch.idempotency ? batch.idempotency->key : SqlValue(),
         batch.idempotency ? batch.idempotency->request_digest : SqlValue(), to_json_text(batch.plan)});
    for (const NewJob& job : batch.jobs) {
      insert_job(connection, job, batch.plan.id);
    }
  });
  return earlier.value_or(batch.plan.id);
}

void JobWriter::request_cancel(const std::string& id) {
  database_.write(
      [&](Connection& connection) { cancel_or_mark(connection, {find_job_row(connection, id)}); });
}

void JobWriter::set_queue_state(QueueState state) {
  database_.write([&](Connection& connection) { connection.execute("UPDATE queue SET state = ?", {state}); });
}

std::optional<Job> JobWriter::claim_next() {
  std::optional<Job> job;
  // Not relaxed: a job that brings the whole machine down must be found running afterwards.
  database_.write([&](Connection& connection) {
    if (queue_state(connection) == QueueState::paused) return;
    const Timestamp now = Timestamp::now();
    const std::optional<Row> row = connection.query_one(
        "UPDATE jobs SET state = 'running', attempt = attempt + 1, started_at = ? "
        "WHERE sequence = (SELECT sequence FROM jobs WHERE state = 'queued' ORDER BY turn, sequence LIMIT 1) "
        "RETURNING *",
        {now});
    if (!row) return;
    note_turn_begun(connection, *row);
    job = to_job(*row);
    add_event(connection, job->id, {.type = EventType::started, .time = now, .state = JobState::running});
  });
  return job;
}

void JobWriter::record_progress(const Job& claimed, const Progress& progress) {
  database_.write(
      [&](Connection& connection) {
        if (!find_attempt(connection, claimed)) return;
        connection.execute("UPDATE jobs SET progress = ? WHERE id = ?", {to_json_text(progress), claimed.id});
        add_event(connection, claimed.id,
                  {.type = EventType::stage,
                   .time = Timestamp::now(),
                   .state = JobState::running,
                   .progress = progress});
      },
      Durability::relaxed);
}

void JobWriter::finish(const Job& claimed, const JobOutcome& outcome) {
  database_.write([&](Connection& connection) {
    if (!find_attempt(connection, claimed)) return;
    end_with(connection, claimed.id, outcome, Timestamp::now());
    if (outcome.state == JobState::succeeded)
      note_running_time(connection, Timestamp::now().seconds_since(claimed.started_at.value()));
  });
}

void JobWriter::put_back(const Job& claimed) {
  database_.write([&](Connection& connection) {
    if (const std::optional<Row> job = find_attempt(connection, claimed))
      requeue_unless_canceled(connection, *job);
  });
}

void JobWriter::recover_interrupted() {
  database_.write([&](Connection& connection) {
    for (const Row& job :
         connection.query("UPDATE jobs SET interruptions = interruptions + 1 WHERE state = 'running' "
                          "RETURNING id, interruptions, cancel_requested")) {
      if (job["interruptions"].integer() < max_interruptions || job["cancel_requested"].integer() != 0) {
        requeue_unless_canceled(connection, job);
      } else {
        end_job(
            connection, job["id"].text(), JobState::failed,
            make_failure(ErrorCode::interrupted,
                         "Twice the daemon died or could not write to its database while this job ran. Check "
                         "its log, then submit the job anew."));
      }
    }
  });
}

}  // namespace aneprof
