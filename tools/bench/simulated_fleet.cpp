// Machines that run nothing, on the daemon's own store. Each is a thread with a connection of its own.
//   simulated-fleet statement
//   simulated-fleet prepare|claim|run|notify URL MACHINES JOBS_OF_EACH JOB_FILE
// The last three print the seconds that they took. `run` also stores each job's stages and the result in
// JOB_FILE. `notify` has all machines hear of each job, and waits for them before the next.
#include <fmt/format.h>

#include <future>
#include <list>
#include <semaphore>

#include "core/documents/history/series_points.hpp"
#include "core/json/json_text.hpp"
#include "core/system/files.hpp"
#include "core/system/stopwatch.hpp"
#include "server/store/blobs/model_store.hpp"
#include "server/store/jobs/attempts.hpp"
#include "server/store/jobs/job_writer.hpp"
#include "server/store/postgres/notifications.hpp"
#include "server/store/postgres/postgres_database.hpp"
#include "server/store/sql/dialect.hpp"

namespace aneprof {
namespace {

constexpr double lease_s = 3600;
// As many as a default profile of four settings reports.
constexpr int stages_of_a_job = 100;

// Numbers, since those are all that pgbench can work out.
MachineSession session_of(int machine) {
  return {.name = std::to_string(machine), .id = "1"};
}

void prepare(const PostgresAddress& address, int machines, int jobs_of_each, const Job& sample) {
  PostgresDatabase database(address);
  for (int machine = 0; machine < machines; ++machine) {
    const MachineSession session = session_of(machine);
    MachineStore(database, lease_s)
        .join({.machine = {.name = session.name, .chip = "Apple M4"}, .session = session.id}, {});
  }
  Leases leases;
  ModelStore(database, leases).save({}, {});
  JobWriter(database, 1).add({.request = sample.request, .routing = {.needs = needs_of({.chip = "m4"})}});
  database.write_at_length([&](Connection& connection) {
    connection.execute(
        R"sql(
        INSERT INTO jobs (id, kind, state, created_at, model_id, model_name, project, benchmark,
          request, lane, round, route)
        SELECT GEN_RANDOM_UUID(), kind, state, created_at, model_id, model_name, project, benchmark,
          request, lane, round + number, route
        FROM jobs, GENERATE_SERIES(2, CAST(? AS INTEGER)) AS number)sql",
        {machines * jobs_of_each});
    // Claims are then timed alone, with no job ending between them.
    connection.run_script(
        "DROP INDEX jobs_by_machine; CREATE INDEX ON jobs (machine) WHERE state = 'running'; ANALYZE");
  });
}

void run_through(Attempts& attempts, const Job& job, JobResult result) {
  for (int stage = 0; stage < stages_of_a_job; ++stage) {
    attempts.record_progress(job, {.launch = "warm", .stage = "predict", .since = Timestamp::now()});
  }
  result.machine.name = job.machine.value();
  attempts.finish(job,
                  {.state = JobState::succeeded, .result = result, .history = history_points(job, result)});
}

double time_machines(const PostgresAddress& address, int machines, int jobs_of_each,
                     const std::optional<JobResult>& result) {
  std::vector<std::unique_ptr<PostgresDatabase>> databases(machines);
  for (std::unique_ptr<PostgresDatabase>& database : databases) {
    database = std::make_unique<PostgresDatabase>(address);
    // As with pgbench, connecting is not timed.
    database->id();
  }
  const Stopwatch running;
  std::vector<std::future<void>> threads;
  threads.reserve(machines);
  for (int machine = 0; machine < machines; ++machine) {
    threads.push_back(std::async(std::launch::async, [&, machine] {
      Attempts attempts(*databases[machine], session_of(machine));
      for (int count = 0; count < jobs_of_each; ++count) {
        const Job job = attempts.claim_next().value();
        if (result) run_through(attempts, job, *result);
      }
    }));
  }
  for (std::future<void>& thread : threads) {
    thread.get();
  }
  return running.seconds();
}

double time_notifications(const PostgresAddress& address, int machines, int count) {
  std::counting_semaphore<> heard(0);
  const auto wait_for = [&](int listeners) {
    for (int listener = 0; listener < listeners; ++listener) {
      heard.acquire();
    }
  };
  std::list<Notifications> daemons;
  for (int daemon = 0; daemon <= machines; ++daemon) {
    daemons.emplace_back(address, [&](const std::optional<std::string>& /*topic*/) { heard.release(); });
  }
  // Each says so once it has connected.
  wait_for(machines + 1);
  const Stopwatch running;
  for (int number = 0; number < count; ++number) {
    daemons.front().announce("work");
    wait_for(machines);
  }
  return running.seconds();
}

}  // namespace
}  // namespace aneprof

int main(int argc, char** argv) try {
  using namespace aneprof;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::string& task = words.at(0);
  if (task == "statement") {
    fmt::print("{};\n", in_postgres(claim_statement()));
    return 0;
  }
  const PostgresAddress address{.url = words.at(1), .longest_silence_s = lease_s};
  const int machines = std::stoi(words.at(2));
  const int jobs_of_each = std::stoi(words.at(3));
  const auto sample = from_json_text<Job>(read_file(words.at(4)));
  if (task == "prepare") {
    prepare(address, machines, jobs_of_each, sample);
  } else if (task == "notify") {
    fmt::print("{}\n", time_notifications(address, machines, jobs_of_each));
  } else {
    fmt::print("{}\n",
               time_machines(address, machines, jobs_of_each, task == "run" ? sample.result : std::nullopt));
  }
  return 0;
} catch (const std::exception& exception) {
  std::fprintf(stderr, "simulated-fleet: %s\n", exception.what());
  return 1;
}
