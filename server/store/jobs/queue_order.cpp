#include "server/store/jobs/queue_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "server/store/jobs/routing.hpp"

namespace aneprof {
namespace {

// A job of high priority gains this many rounds, and a job of low priority loses as many. Waiting that many
// rounds makes up for the difference.
constexpr std::int64_t priority_rounds = 10;

std::int64_t head_start_of(Priority priority) {
  if (priority == Priority::normal) return 0;
  return priority == Priority::high ? priority_rounds : -priority_rounds;
}

// Without tokens a request need not name its submitter, and each batch then counts as one submitter. The
// route is part of the lane, so that a backlog for one chip does not delay the submitter's jobs on another.
std::string lane_of(const JobRequest& request, Priority priority, const std::optional<std::string>& batch_id,
                    const std::string& route) {
  if (request.submitter) return fmt::format("{}{} of {}", route, name_of(priority), *request.submitter);
  return fmt::format("{}{} in {}", route, name_of(priority), batch_id.value_or(""));
}

// Each machine stores its own latest round, so that concurrent claims update no common row.
std::string sql_of_latest_round(std::string_view machines) {
  return fmt::format(
      R"sql(
        (SELECT MAX(round) FROM (SELECT round FROM queue UNION ALL SELECT round FROM machines
        WHERE {}) AS rounds))sql",
      machines);
}

// Estimates how long the jobs ahead will take, if every available machine takes its share.
class TimeAhead {
 public:
  explicit TimeAhead(Connection& connection) {
    static const std::string sql = fmt::format(
        R"sql(
        SELECT state, COALESCE((SELECT AVG(typical_s)
        FROM machines), typical_s) AS typical_s, (SELECT COUNT(*) FROM machines
        WHERE {}) AS machines FROM queue)sql",
        sql_of_being_at_work);
    const Row queue = connection.query(sql).front();
    typical_s_ = queue["typical_s"].optional_real();
    machines_ = static_cast<double>(queue["machines"].integer());
    is_known_ = queue["state"].enumerator<QueueState>() != QueueState::paused && machines_ > 0;
    for (const Row& running :
         connection.query("SELECT started_at, expected_s FROM jobs WHERE state = 'running'")) {
      const double before = seconds_;
      add(running["expected_s"].optional_real().value_or(0), running["expected_s"].is_null() ? 1 : 0);
      seconds_ = std::max(before, seconds_ - now_.seconds_since(running["started_at"].time()));
    }
  }

  void add(double expected_s, std::int64_t jobs_never_run) {
    seconds_ += expected_s + (static_cast<double>(jobs_never_run) * typical_s_.value_or(0));
    is_known_ = is_known_ && (jobs_never_run == 0 || typical_s_);
  }

  std::optional<Timestamp> end() const {
    return is_known_ ? std::optional(now_.plus_seconds(seconds_ / machines_)) : std::nullopt;
  }

 private:
  Timestamp now_ = Timestamp::now();
  std::optional<double> typical_s_;
  double machines_ = 0;
  double seconds_ = 0;
  bool is_known_ = true;
};

std::optional<std::string> obstacle_of_a_machine(Connection& connection) {
  const std::optional<Row> row = connection.query_one(
      R"sql(
        SELECT obstacle FROM machines WHERE obstacle IS NOT NULL AND is_stopped = 0
        AND lease_until > CLOCK() LIMIT 1)sql");
  return row ? (*row)["obstacle"].optional_text() : std::nullopt;
}

}  // namespace

void give_round(Connection& connection, const std::string& job_id, const JobRequest& request,
                const std::optional<std::string>& batch_id, const std::string& route) {
  // When the lab is idle the round jumps ahead, so that a lane's earlier jobs no longer count against it.
  static const std::string start_afresh = fmt::format(
      R"sql(
        UPDATE queue SET round = {} + ? WHERE NOT EXISTS (SELECT 1 FROM jobs
        WHERE state IN ('queued', 'running') AND id != ?))sql",
      sql_of_latest_round("TRUE"));
  static const std::string current_round =
      fmt::format("SELECT {} AS round", sql_of_latest_round(sql_of_suiting("name", "?")));
  connection.execute(start_afresh, {priority_rounds + 1, job_id});
  const Priority priority = request.priority.value_or(Priority::normal);
  const std::string lane = lane_of(request, priority, batch_id, route);
  std::int64_t round =
      connection.query(current_round, {route}).front()["round"].integer() - head_start_of(priority);
  if (const std::optional<Row> last = connection.query_one(
          "SELECT round FROM jobs WHERE lane = ? AND state != 'canceled' ORDER BY round DESC LIMIT 1",
          {lane}))
    round = std::max(round, (*last)["round"].integer() + 1);
  connection.execute(
      R"sql(
        UPDATE jobs SET lane = ?, round = ?, expected_s = (SELECT (finished_at - started_at) / 1e6
        FROM jobs AS earlier
        WHERE (earlier.benchmark, earlier.project, earlier.kind) = (jobs.benchmark, jobs.project,
          jobs.kind)
        AND earlier.round IS NOT NULL AND earlier.state = 'succeeded'
        ORDER BY earlier.sequence DESC LIMIT 1) WHERE id = ?)sql",
      {lane, round, job_id});
}

void pass_on_rounds(Connection& connection, std::span<const Row> canceled) {
  std::map<std::string, std::multiset<std::int64_t>> free_rounds;
  for (const Row& job : canceled) {
    if (job["state"].enumerator<JobState>() == JobState::queued)
      free_rounds[job["lane"].text()].insert(job["round"].integer());
  }
  for (auto& [lane, rounds] : free_rounds) {
    for (const Row& job : connection.query(R"sql(
        SELECT id, round FROM jobs WHERE state = 'queued' AND lane = ? AND round > ?
        ORDER BY round, sequence)sql",
                                           {lane, *rounds.begin()})) {
      rounds.insert(job["round"].integer());
      connection.execute("UPDATE jobs SET round = ? WHERE id = ?",
                         {rounds.extract(rounds.begin()).value(), job["id"]});
    }
  }
}

void note_round_begun(Connection& connection, const Row& job) {
  connection.execute("UPDATE machines SET round = ?1 WHERE name = ?2 AND (round IS NULL OR round < ?1)",
                     {job["round"], job["machine"]});
}

void keep_latest_round(Connection& connection) {
  connection.execute("UPDATE queue SET round = " + sql_of_latest_round("TRUE"));
}

void note_running_time(Connection& connection, const std::string& machine, double seconds) {
  connection.execute("UPDATE machines SET typical_s = COALESCE(0.9 * typical_s + 0.1 * ?, ?) WHERE name = ?",
                     {seconds, seconds, machine});
}

QueueState queue_state(Connection& connection) {
  return connection.query("SELECT state FROM queue").front()["state"].enumerator<QueueState>();
}

QueueStatus queue_status(Connection& connection) {
  QueueStatus status{.state = queue_state(connection)};
  for (const Row& row : connection.query("SELECT id FROM jobs WHERE state = 'running' ORDER BY sequence")) {
    status.running_jobs.push_back(row["id"].text());
  }
  if (!status.running_jobs.empty()) status.running = status.running_jobs.front();
  for (const Row& row : connection.query(R"sql(
        SELECT submitter, COUNT(*) AS count, MIN(created_at) AS since FROM jobs
        WHERE state = 'queued' GROUP BY submitter ORDER BY since)sql")) {
    status.submitters.push_back({.name = row["submitter"].optional_text(), .queued = row["count"].integer()});
    status.queued += row["count"].integer();
    if (!status.waiting_since) status.waiting_since = row["since"].time();
  }
  if (const auto obstacle = status.queued > 0 ? obstacle_of_a_machine(connection) : std::nullopt)
    status.waiting_for = *obstacle;
  return status;
}

// Visits the jobs in order of their rounds, so that the queue is scanned only once.
void place_in_queue(Connection& connection, std::span<const Row> rows, std::span<Job> jobs) {
  using Place = std::pair<std::int64_t, std::int64_t>;
  std::map<Place, Job*> queued;
  std::map<std::string, std::optional<std::string>> lacks;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (jobs[index].state != JobState::queued) continue;
    const Row& row = rows[index];
    queued[{row["round"].integer(), row["sequence"].integer()}] = &jobs[index];
    const auto [lack, is_new] = lacks.try_emplace(row["route"].text());
    if (is_new) lack->second = lack_of_machines(connection, lack->first);
    if (lack->second) jobs[index].waiting_for = lack->second.value();
  }
  if (queued.empty()) return;

  std::optional<std::string> obstacle = obstacle_of_a_machine(connection);
  // In a fleet, the queue moves for as long as any machine works.
  if (obstacle && connection.query_one("SELECT 1 FROM jobs WHERE state = 'running' LIMIT 1"))
    obstacle.reset();
  TimeAhead time(connection);
  Place counted_to(std::numeric_limits<std::int64_t>::min(), 0);
  std::int64_t ahead = 0;
  for (const auto& [place, job] : queued) {
    const Row between = connection
                            .query(
                                R"sql(
        SELECT COUNT(*) AS count, COUNT(expected_s) AS known, COALESCE(SUM(expected_s), 0.0) AS seconds
        FROM jobs WHERE state = 'queued' AND (round, sequence) >= (?, ?)
        AND (round, sequence) < (?, ?))sql",
                                {counted_to.first, counted_to.second, place.first, place.second})
                            .front();
    counted_to = place;
    ahead += between["count"].integer();
    time.add(between["seconds"].real(), between["count"].integer() - between["known"].integer());
    job->queue_position = ahead + 1;
    if (!job->waiting_for && obstacle) job->waiting_for = *obstacle;
    if (!job->waiting_for) job->estimated_start = time.end();
  }
}

}  // namespace aneprof
