#include "server/store/jobs/job_reader.hpp"

#include <fmt/format.h>

#include "core/documents/result_detail.hpp"
#include "core/gates/batch_verdict.hpp"
#include "core/gates/budget_gates.hpp"
#include "core/gates/comparison_gates.hpp"
#include "core/json/json_text.hpp"
#include "core/values/commit_hash.hpp"
#include "server/store/jobs/queue_order.hpp"
#include "server/store/sql/large_columns.hpp"
#include "server/store/sql/selection.hpp"

namespace aneprof {
namespace {

std::optional<JobResult> read_result(Connection& connection, const Job& job, ResultDetail detail) {
  const std::optional<Row> row = connection.query_one(
      fmt::format("SELECT {} FROM results WHERE job_id = ?",
                  sql_within_allowance((detail.ops || detail.samples) && !job.details_removed ? "complete"
                                                                                              : "summary")),
      {allowance_in_sql(), job.id});
  if (!row) return std::nullopt;
  JobResult result = with_detail(from_json_text<JobResult>(text_within_allowance(*row)), detail);
  // Version 0.1.0 stored results without their gates.
  if (result.comparison && !result.comparison->passed.has_value()) settle_gates(result, job.request);
  if (job.kind != JobKind::compare && !result.gates) settle_budgets(result, job.request);
  return result;
}

Job to_placed_job(Connection& connection, const Row& row) {
  Job job = to_job(row);
  place_in_queue(connection, {&row, 1}, {&job, 1});
  return job;
}

std::vector<Job> to_summaries(Connection& connection, const std::vector<Row>& rows) {
  std::vector<Job> jobs;
  for (const Row& row : rows) {
    Job& job = jobs.emplace_back(to_job(row));
    job.result = read_result(connection, job, {});
  }
  place_in_queue(connection, rows, jobs);
  return jobs;
}

void note_deleted_jobs(Batch& batch) {
  std::size_t next = 0;
  for (BatchEntry& entry : batch.entries) {
    if (!entry.job) continue;
    if (next < batch.jobs.size() && batch.jobs[next].id == entry.job) {
      ++next;
    } else {
      entry = {.benchmark = entry.benchmark,
               .action = EntryAction::refused,
               .detail = "An admin deleted its job.",
               .chip = entry.chip};
    }
  }
}

// The summary of a fallback report names its ops, and so can be megabytes long.
std::size_t jobs_that_fill_a_page(const std::vector<Row>& rows) {
  constexpr std::int64_t full_page_bytes = std::int64_t{24} << 20;
  std::size_t count = 0;
  for (std::int64_t bytes = 0; count < rows.size() && bytes < full_page_bytes; ++count) {
    if (const SqlValue& size = rows[count]["result_bytes"]; !size.is_null()) bytes += size.integer();
  }
  return count;
}

Selection select_jobs(const JobListQuery& query) {
  // Reports abbreviate hashes, so a commit is matched by prefix. No hex digit sorts after g. The subquery
  // uses the commit index, whereas a plain condition would scan all jobs in sequence order.
  constexpr const char* by_start_of_commit =
      "sequence IN (SELECT sequence FROM jobs WHERE commit_id >= ? AND commit_id < ? || 'g')";
  const bool is_hash = query.commit && is_commit_hash(*query.commit);
  return Selection()
      .where("state = ?", query.state)
      .where("kind = ?", query.kind)
      .where("project = ?", query.project)
      .where("benchmark = ?", query.benchmark)
      .where("branch = ?", query.branch)
      .where("submitter = ?", query.submitter)
      .where(is_hash ? by_start_of_commit : "commit_id = ?", query.commit)
      .where(model_condition(query.model), query.model)
      .where("created_at >= ?", query.since)
      .where("created_at < ?", query.until);
}

}  // namespace

Job to_job(const Row& row) {
  Job job{.id = row["id"].text(),
          .kind = row["kind"].enumerator<JobKind>(),
          .state = row["state"].enumerator<JobState>(),
          .submitter = row["submitter"].optional_text(),
          .machine = row["machine"].optional_text(),
          .attempt = static_cast<int>(row["attempt"].integer()),
          .created_at = row["created_at"].time(),
          .started_at = row["started_at"].optional_time(),
          .finished_at = row["finished_at"].optional_time(),
          .model = {.id = row["model_id"].digest(), .name = row["model_name"].text()},
          .request = from_json_text<JobRequest>(row["request"].text())};
  if (!row["batch_id"].is_null()) job.batch = row["batch_id"].text();
  if (!row["progress"].is_null()) job.progress = from_json_text<Progress>(row["progress"].text());
  if (!row["detail_bytes"].is_null() && row["detail_bytes"].integer() == 0) job.details_removed = true;
  if (row["is_record"].integer() != 0 && job.state != JobState::failed && job.state != JobState::canceled)
    job.recorded = true;
  if (!row["warnings"].is_null()) job.warnings = from_json_text<std::vector<Warning>>(row["warnings"].text());
  if (!row["error"].is_null()) job.error = from_json_text<Failure>(row["error"].text());
  return job;
}

Row find_job_row(Connection& connection, const std::string& id) {
  std::optional<Row> row = connection.query_one("SELECT * FROM jobs WHERE id = ?", {id});
  if (!row) {
    throw Error(ErrorCode::not_found, "There is no job {:?}. `aneprof jobs` and GET /v1/jobs list them.", id);
  }
  return std::move(*row);
}

Job JobReader::get(const std::string& id, const JobViewQuery& view) const {
  Job job;
  database_.read([&](Connection& connection) {
    job = to_placed_job(connection, find_job_row(connection, id));
    job.result = read_result(connection, job,
                             {.ops = view.ops.value_or(job.request.ops || job.request.detailed),
                              .samples = view.samples.value_or(job.request.samples)});
  });
  return job;
}

JobState JobReader::state_of(const std::string& id) const {
  JobState state = JobState::queued;
  database_.read(
      [&](Connection& connection) { state = find_job_row(connection, id)["state"].enumerator<JobState>(); });
  return state;
}

JobNews JobReader::news_of(const std::string& id, std::int64_t last_seen_event) const {
  JobNews news;
  database_.read([&](Connection& connection) {
    const Job job = to_placed_job(connection, find_job_row(connection, id));
    news = {.state = job.state,
            .queue_position = job.queue_position,
            .estimated_start = job.estimated_start,
            .waiting_for = job.waiting_for,
            .events = events_after(connection, id, last_seen_event)};
  });
  return news;
}

JobList JobReader::list(const JobListQuery& query) const {
  Selection selection = select_jobs(query);
  const Page page(query.page_size, query.page_token, selection.fingerprint());
  selection.where("sequence < ?", page.last_seen_sequence());

  JobList list;
  database_.read([&](Connection& connection) {
    std::vector<Row> rows = connection.query(fmt::format(R"sql(
        SELECT jobs.*, (SELECT OCTET_LENGTH(summary) FROM results
        WHERE job_id = jobs.id) AS result_bytes FROM jobs WHERE {} ORDER BY sequence DESC LIMIT ?)sql",
                                                         selection.sql()),
                                             selection.parameters({page.rows_to_fetch()}));
    list.next_page_token = page.cut(rows);
    if (const std::size_t count = jobs_that_fill_a_page(rows); count < rows.size()) {
      rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(count), rows.end());
      list.next_page_token = page.token_after(rows.back());
    }
    list.jobs = to_summaries(connection, rows);
  });
  return list;
}

Batch JobReader::get_batch(const std::string& id) const {
  Batch batch;
  database_.read([&](Connection& connection) {
    const std::optional<Row> stored = connection.query_one("SELECT plan FROM batches WHERE id = ?", {id});
    if (!stored) throw Error(ErrorCode::not_found, "There is no batch {:?}.", id);
    batch = from_json_text<Batch>((*stored)["plan"].text());
    batch.jobs = to_summaries(
        connection, connection.query("SELECT * FROM jobs WHERE batch_id = ? ORDER BY sequence", {id}));
  });
  note_deleted_jobs(batch);
  settle(batch);
  return batch;
}

std::vector<std::string> JobReader::unfinished_jobs_of(const std::string& batch_id) const {
  std::vector<std::string> ids;
  database_.read([&](Connection& connection) {
    ids.clear();
    for (const Row& row : connection.query(
             "SELECT id FROM jobs WHERE batch_id = ? AND state IN ('queued', 'running')", {batch_id})) {
      ids.push_back(row["id"].text());
    }
  });
  return ids;
}

QueueStatus JobReader::queue() const {
  QueueStatus status;
  database_.read([&](Connection& connection) {
    status = queue_status(connection);
    status.next = to_summaries(
        connection,
        connection.query("SELECT * FROM jobs WHERE state = 'queued' ORDER BY round, sequence LIMIT 8"));
  });
  return status;
}

}  // namespace aneprof
