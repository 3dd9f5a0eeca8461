#include "server/store/jobs/job_writer.hpp"

#include "core/json/json_text.hpp"
#include "core/values/commit_hash.hpp"
#include "server/store/jobs/job_endings.hpp"
#include "server/store/jobs/job_events.hpp"
#include "server/store/jobs/job_reader.hpp"
#include "server/store/jobs/queue_order.hpp"
#include "server/store/jobs/record_store.hpp"

namespace aneprof {
namespace {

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

void cancel_or_mark(Connection& connection, const std::vector<Row>& jobs) {
  for (const Row& job : jobs) {
    const auto state = job["state"].enumerator<JobState>();
    if (state == JobState::queued) end_job(connection, job["id"].text(), JobState::canceled, cancellation());
    if (state == JobState::running)
      connection.execute("UPDATE jobs SET cancel_requested = 1 WHERE id = ?", {job["id"]});
  }
  pass_on_rounds(connection, jobs);
}

// The jobs of one commit belong to one push, and so do not supersede each other.
void supersede(Connection& connection, const auto& request, const std::string& successor) {
  if (!request.supersede) return;
  cancel_or_mark(connection, connection.query(
                                 R"sql(
        UPDATE jobs SET superseded_by = ? WHERE supersede_key = ?
        AND state IN ('queued', 'running') AND submitter IS NOT DISTINCT FROM ?
        AND NOT COALESCE(commit_id = ?, FALSE) RETURNING id, state, lane, round)sql",
                                 {successor, request.supersede, request.submitter, request.context.commit}));
}

// Another daemon's clean-up may have removed a model, since it cannot see this daemon's requests.
void require_stored_models(Connection& connection, const NewJob& job) {
  if (job.outcome) return;
  std::vector<Digest> models = other_models_of(job.request);
  models.push_back(job.model.id);
  for (const Digest& id : models) {
    if (!connection.query_one("SELECT 1 FROM models WHERE id = ?", {id}))
      throw Error(ErrorCode::not_found, "The model {} was just removed. Send it again.", id.text());
  }
}

// Returns the suite's list of benchmarks for a run that records. Later branches need nothing else from it.
SqlValue listing_of(const BatchRequest& request) {
  if (!request.suite || !request.base_commits.empty()) return {};
  SuiteManifest listing{.file = request.suite->file};
  for (const ListedBenchmark& benchmark : request.suite->benchmarks) {
    listing.benchmarks.push_back(
        {.name = benchmark.name, .table = benchmark.table, .tracked = benchmark.tracked});
  }
  return to_json_text(listing);
}

}  // namespace

void insert_job(Connection& connection, const NewJob& job, const std::optional<std::string>& batch_id,
                Timestamp now) {
  const JobContext& context = job.request.context;
  connection.execute(
      R"sql(
        INSERT INTO jobs (id, kind, state, created_at, model_id, model_name, project, benchmark,
          branch, commit_id, batch_id, idempotency_key, request_digest, request, submitter, supersede_key)
        VALUES (?, ?, 'queued', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))sql",
      {job.id, job.request.kind, now, job.model.id, job.model.name, project_of(context),
       benchmark_of(context, job.model.name), context.branch, context.commit, batch_id,
       job.idempotency ? job.idempotency->key : SqlValue(),
       job.idempotency ? job.idempotency->request_digest : SqlValue(), to_json_text(job.request),
       job.request.submitter, job.request.supersede});
  connection.execute("UPDATE models SET used_at = ? WHERE id IN (?, ?, ?)",
                     {now, job.model.id, job.request.base.value_or(BaseReference()).id,
                      job.request.reference.value_or(AccuracyReference()).id});
  add_event(connection, job.id, {.type = EventType::queued, .time = now, .state = JobState::queued});
  std::vector<Warning> warnings = job.warnings;
  if (job.request.kind == JobKind::profile && context.commit && !job.outcome && !job.is_trial &&
      !add_record(connection, job.id, job.request, job.model)) {
    warnings.push_back(make_warning(
        WarningCode::not_recorded,
        fmt::format(
            "Another model is recorded for this benchmark at commit {}, and stays the base. To put this one "
            "in its place, give `replace` (--replace).",
            commit_text(*context.commit))));
  }
  if (!warnings.empty())
    connection.execute("UPDATE jobs SET warnings = ? WHERE id = ?", {to_json_text(warnings), job.id});
  if (!job.outcome) {
    give_round(connection, job.id, job.request, batch_id, give_route(connection, job.id, job.routing));
    return;
  }
  connection.execute("UPDATE jobs SET attempt = 1, started_at = ? WHERE id = ?", {now, job.id});
  end_with(connection, job.id, *job.outcome, now);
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
    require_stored_models(connection, job);
    insert_job(connection, job);
  });
  return earlier.value_or(job.id);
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
        "INSERT INTO batches (id, idempotency_key, request_digest, plan, suite) VALUES (?, ?, ?, ?, ?)",
        {batch.plan.id, batch.idempotency ? batch.idempotency->key : SqlValue(),
         batch.idempotency ? batch.idempotency->request_digest : SqlValue(), to_json_text(batch.plan),
         listing_of(request)});
    for (const Digest& base : batch.bases) {
      connection.execute("UPDATE models SET base_at = ? WHERE id = ?", {batch.plan.created_at, base});
    }
    for (const NewJob& job : batch.jobs) {
      require_stored_models(connection, job);
      insert_job(connection, job, batch.plan.id);
    }
  });
  return earlier.value_or(batch.plan.id);
}

void JobWriter::request_cancel(const std::string& id) {
  database_.write([&](Connection& connection) {
    connection.execute("SELECT 1 FROM jobs WHERE id = ? FOR UPDATE", {id});
    cancel_or_mark(connection, {find_job_row(connection, id)});
  });
}

void JobWriter::set_queue_state(QueueState state) {
  database_.write([&](Connection& connection) {
    connection.lock(Lock::claims, Sharing::alone);
    connection.execute("UPDATE queue SET state = ?", {state});
  });
}

}  // namespace aneprof
