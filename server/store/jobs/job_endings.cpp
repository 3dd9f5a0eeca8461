#include "server/store/jobs/job_endings.hpp"

#include "core/documents/result_detail.hpp"
#include "core/json/json_text.hpp"
#include "server/store/history/history_store.hpp"
#include "server/store/jobs/job_events.hpp"
#include "server/store/jobs/job_reader.hpp"

namespace aneprof {
namespace {

// A job that was running during two crashes of a daemon may well have caused them.
constexpr int max_interruptions = 2;

}  // namespace

Failure cancellation() {
  return make_failure(ErrorCode::canceled, "The job was canceled.");
}

void end_job(Connection& connection, const std::string& id, JobState state, std::optional<Failure> error,
             Timestamp time) {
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
      R"sql(
        UPDATE jobs SET detail_bytes = COALESCE((SELECT OCTET_LENGTH(complete) FROM results
        WHERE job_id = jobs.id), 0) + (SELECT SUM(OCTET_LENGTH(event)) FROM events
        WHERE job_id = jobs.id) WHERE id = ?)sql",
      {id});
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

void requeue_unless_canceled(Connection& connection, const Row& job) {
  const std::string& id = job["id"].text();
  if (job["cancel_requested"].integer() != 0) {
    end_job(connection, id, JobState::canceled, cancellation());
    return;
  }
  connection.execute(
      "UPDATE jobs SET state = 'queued', started_at = NULL, progress = NULL, machine = NULL WHERE id = ?",
      {id});
  add_event(connection, id, {.type = EventType::queued, .time = Timestamp::now(), .state = JobState::queued});
}

void settle_interrupted(Connection& connection, const std::vector<Row>& jobs) {
  for (const Row& job : jobs) {
    connection.execute("UPDATE jobs SET interruptions = interruptions + 1 WHERE id = ?", {job["id"]});
    if (job["interruptions"].integer() + 1 < max_interruptions || job["cancel_requested"].integer() != 0) {
      requeue_unless_canceled(connection, job);
    } else {
      end_job(
          connection, job["id"].text(), JobState::failed,
          make_failure(ErrorCode::interrupted,
                       "Twice the daemon died or could not write to its database while this job ran. Check "
                       "its log, then submit the job anew."));
    }
  }
}

}  // namespace aneprof
