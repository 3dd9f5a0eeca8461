#include "server/store/imports/imported_results.hpp"

#include "core/documents/result_detail.hpp"

namespace aneprof {
namespace {

// An export gives a result without a time the time of its job, so its points must have that time too.
void stamp_if_untimed(NewJob& job, Timestamp now) {
  if (has_a_given_time(job)) return;
  for (Series& series : job.outcome.value().history) {
    series.points.front().time = now;
  }
}

StoredResult insert_unless_known(Connection& connection, NewJob job, KnownPoints& known) {
  const Timestamp now = Timestamp::now();
  stamp_if_untimed(job, now);
  KnownPoints::Match match = known.match(job);
  if (std::optional<std::string> repeated = find_repeat(connection, "jobs", job.idempotency))
    return {.job_id = std::move(*repeated)};
  if (match.job && match.new_points.empty()) return {.job_id = *match.job};
  if (match.job) job.outcome.value().history = std::move(match.new_points);
  insert_job(connection, job, std::nullopt, now);
  return {.job_id = job.id, .added_at = now};
}

}  // namespace

std::vector<StoredResult> add_imported(Database& database, const ImportedResults& results,
                                       const std::function<void()>& give_way) {
  std::vector<StoredResult> stored(results.count);
  database.write_in_bulk([&](Connection& connection) {
    KnownPoints known(connection, results.points);
    for (std::size_t index = 0; index < results.count; ++index) {
      give_way();
      stored[index] = insert_unless_known(connection, results.job_at(index), known);
    }
  });
  return stored;
}

Job summary_of_added(NewJob job, const StoredResult& stored) {
  JobOutcome& outcome = job.outcome.value();
  if (outcome.result) outcome.result = with_detail(std::move(*outcome.result), {});
  return {.id = stored.job_id,
          .kind = job.request.kind,
          .state = outcome.state,
          .submitter = job.request.submitter,
          .attempt = 1,
          .created_at = stored.added_at.value(),
          .started_at = stored.added_at,
          .finished_at = stored.added_at,
          .model = std::move(job.model),
          .request = std::move(job.request),
          .error = std::move(outcome.error),
          .result = std::move(outcome.result)};
}

}  // namespace aneprof
