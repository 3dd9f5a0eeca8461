#include "server/store/jobs/attempts.hpp"

#include "core/json/json_text.hpp"
#include "server/store/jobs/job_endings.hpp"
#include "server/store/jobs/job_events.hpp"
#include "server/store/jobs/job_reader.hpp"
#include "server/store/jobs/queue_order.hpp"
#include "server/store/jobs/routing.hpp"

namespace aneprof {
namespace {

// An idle home machine has this long to claim a job of loose affinity before other machines may.
constexpr std::int64_t first_refusal_us = 2'000'000;

// A stopped machine stays a home until its lease expires, so that a restart moves no series elsewhere.
constexpr const char* from_the_jobs_home =
    R"sql(
        FROM homes JOIN machines ON name = homes.machine
        WHERE homes.affinity_key = jobs.affinity_key AND lease_until > CLOCK() AND trouble IS NULL
        ORDER BY place LIMIT 1)sql";

std::string selection_of_next_job() {
  return fmt::format(R"sql(
    SELECT sequence FROM jobs
    WHERE state = 'queued'
      AND (SELECT state FROM queue) != 'paused'
      AND EXISTS (SELECT 1 FROM machines WHERE name = ?1 AND session = ?2 AND lease_until > CLOCK())
      AND {}
      AND (affinity_key IS NULL OR COALESCE((
        SELECT name = ?1 OR (waits_for_home = 0 AND (is_stopped = 1 OR created_at + {} < ?3 OR EXISTS (
          SELECT 1 FROM jobs AS its WHERE its.state = 'running' AND its.machine = name LIMIT 1 OFFSET 0)))
        {}), TRUE))
    ORDER BY round, sequence LIMIT 1)sql",
                     sql_of_suiting("?1", "jobs.route"), first_refusal_us, from_the_jobs_home);
}

// If two machines both find no home for a strict job, the second one's insert collides, and its retry finds
// the first machine as the home.
void become_home(Connection& connection, const Row& job) {
  if (job["affinity_key"].is_null() || !job["home"].is_null()) return;
  connection.execute(
      std::string("INSERT INTO homes (affinity_key, place, route, machine) VALUES (?, ?, ?, ?)") +
          (job["waits_for_home"].integer() != 0 ? "" : " ON CONFLICT DO NOTHING"),
      {job["affinity_key"], job["next_place"], job["route"], job["machine"]});
}

bool lock_attempt(Connection& connection, const Job& claimed) {
  return connection
      .query_one("SELECT 1 FROM jobs WHERE id = ? AND attempt = ? AND state = 'running' FOR UPDATE",
                 {claimed.id, claimed.attempt})
      .has_value();
}

std::vector<Row> lock_jobs_of(Connection& connection, const MachineSession& session) {
  return connection.query(
      R"sql(
        SELECT id, interruptions, cancel_requested FROM jobs WHERE state = 'running'
        AND machine = ?1 AND EXISTS (SELECT 1 FROM machines WHERE name = ?1
        AND session = ?2) FOR UPDATE)sql",
      {session.name, session.id});
}

}  // namespace

const std::string& claim_statement() {
  static const std::string sql = fmt::format(R"sql(
    UPDATE jobs SET state = 'running', attempt = attempt + 1, machine = ?1, started_at = ?3
    WHERE sequence = ({} FOR UPDATE SKIP LOCKED)
    RETURNING *, (SELECT name {}) AS home,
      (SELECT COALESCE(MAX(place), 0) + 1 FROM homes WHERE homes.affinity_key = jobs.affinity_key) AS next_place)sql",
                                             selection_of_next_job(), from_the_jobs_home);
  return sql;
}

bool Attempts::has_jobs_to_start() const {
  static const std::string sql = selection_of_next_job();
  bool found = false;
  database_.read([&](Connection& connection) {
    found = connection.query_one(sql, {session_.name, session_.id, Timestamp::now()}).has_value();
  });
  return found;
}

std::optional<Job> Attempts::claim_next() {
  std::optional<Row> row;
  // The claim is synced to disk, because a job that crashes the machine must be found running afterwards.
  database_.change_rows([&](Connection& connection) {
    const Timestamp now = Timestamp::now();
    connection.lock(Lock::claims, Sharing::shared);
    row = connection.query_one(claim_statement(), {session_.name, session_.id, now});
    if (!row) return;
    note_round_begun(connection, *row);
    become_home(connection, *row);
    add_event(connection, (*row)["id"].text(),
              {.type = EventType::started, .time = now, .state = JobState::running});
  });
  return row ? std::optional(to_job(*row)) : std::nullopt;
}

bool Attempts::is_still_wanted(const Job& claimed) const {
  std::optional<Row> row;
  database_.read([&](Connection& connection) {
    row = connection.query_one(
        "SELECT 1 FROM jobs WHERE id = ? AND attempt = ? AND state = 'running' AND cancel_requested = 0",
        {claimed.id, claimed.attempt});
  });
  return row.has_value();
}

void Attempts::record_progress(const Job& claimed, const Progress& progress) {
  database_.change_rows(
      [&](Connection& connection) {
        if (!lock_attempt(connection, claimed)) return;
        connection.execute("UPDATE jobs SET progress = ? WHERE id = ?", {to_json_text(progress), claimed.id});
        add_event(connection, claimed.id,
                  {.type = EventType::stage,
                   .time = Timestamp::now(),
                   .state = JobState::running,
                   .progress = progress});
      },
      Durability::relaxed);
}

bool Attempts::finish(const Job& claimed, const JobOutcome& outcome) {
  bool is_current = false;
  database_.change_rows([&](Connection& connection) {
    is_current = lock_attempt(connection, claimed);
    if (!is_current) return;
    end_with(connection, claimed.id, outcome, Timestamp::now());
    if (outcome.state == JobState::succeeded)
      note_running_time(connection, session_.name,
                        Timestamp::now().seconds_since(claimed.started_at.value()));
  });
  return is_current;
}

void Attempts::put_back() {
  database_.change_rows([&](Connection& connection) {
    for (const Row& job : lock_jobs_of(connection, session_)) {
      requeue_unless_canceled(connection, job);
    }
  });
}

void Attempts::recover_interrupted() {
  database_.change_rows(
      [&](Connection& connection) { settle_interrupted(connection, lock_jobs_of(connection, session_)); });
}

}  // namespace aneprof
