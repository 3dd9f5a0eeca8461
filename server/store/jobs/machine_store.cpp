#include "server/store/jobs/machine_store.hpp"

#include <algorithm>

#include "core/json/json_text.hpp"
#include "core/values/error.hpp"
#include "server/store/jobs/job_endings.hpp"
#include "server/store/jobs/queue_order.hpp"
#include "server/store/jobs/routing.hpp"

namespace aneprof {
namespace {

std::int64_t microseconds_of(double seconds) {
  return static_cast<std::int64_t>(seconds * 1e6);
}

std::optional<Row> lock_machine(Connection& connection, const std::string& name) {
  return connection.query_one(
      R"sql(
        SELECT owner, session, is_stopped = 0 AND lease_until > CLOCK() AS is_online FROM machines
        WHERE name = ? FOR UPDATE)sql",
      {name});
}

bool may_take_over(const Registration& registration, const Row& holder, Takeover takeover) {
  const bool is_online = holder["is_online"].integer() != 0;
  if (holder["session"].text() == registration.session) return true;
  const std::string& owner = holder["owner"].text();
  if (is_online) return takeover.of_itself && owner == registration.owner;
  // Only the first word of the folder's id is compared, so that a moved folder keeps its machine's name.
  return takeover.of_a_stranger ||
         owner.starts_with(registration.owner.substr(0, registration.owner.find(' ')));
}

void write_offers(Connection& connection, const FleetMachine& machine) {
  connection.execute("DELETE FROM offers WHERE machine = ?", {machine.name});
  for (const Trait& offer : offers_of(machine)) {
    connection.execute("INSERT INTO offers (machine, kind, value) VALUES (?, ?, ?)",
                       {machine.name, offer.kind, offer.value});
  }
  // Otherwise jobs would wait for a home machine that can no longer take them, as after an OS update.
  connection.execute(
      fmt::format("DELETE FROM homes WHERE machine = ?1 AND NOT ({})", sql_of_suiting("?1", "homes.route")),
      {machine.name});
}

std::vector<Row> lock_abandoned_jobs(Connection& connection) {
  return connection.query(
      R"sql(
        SELECT id, interruptions, cancel_requested FROM jobs WHERE state = 'running'
        AND NOT EXISTS (SELECT 1 FROM machines WHERE name = jobs.machine AND lease_until > CLOCK())
        FOR UPDATE SKIP LOCKED)sql");
}

MachineStatus status_of_machine(const Row& row) {
  if (row["is_stopped"].integer() != 0) return MachineStatus::stopped;
  if (row["has_lease"].integer() == 0) return MachineStatus::lost;
  if (!row["trouble"].is_null()) return MachineStatus::troubled;
  return row["job"].is_null() ? MachineStatus::idle : MachineStatus::busy;
}

}  // namespace

std::int64_t MachineStore::lease_us() const {
  return microseconds_of(lease_s_);
}

bool MachineStore::make_room_for(Connection& connection, const Registration& registration,
                                 Takeover takeover) const {
  const std::optional<Row> holder = lock_machine(connection, registration.machine.name);
  return !holder || may_take_over(registration, *holder, takeover);
}

bool SingleMachineStore::make_room_for(Connection& connection, const Registration& registration,
                                       Takeover /*takeover*/) const {
  keep_latest_round(connection);
  connection.execute("DELETE FROM machines WHERE name != ?", {registration.machine.name});
  settle_interrupted(connection, lock_abandoned_jobs(connection));
  return true;
}

bool MachineStore::join(const Registration& registration, Takeover takeover) {
  const std::string& name = registration.machine.name;
  bool has_joined = false;
  database_.write([&](Connection& connection) {
    has_joined = make_room_for(connection, registration, takeover);
    if (!has_joined) return;
    connection.execute(
        R"sql(
        INSERT INTO machines (name, owner, session, description, seen_at, lease_until)
        VALUES (?, ?, ?, ?, CLOCK(), CLOCK() + ?) ON CONFLICT (name)
        DO UPDATE SET owner = excluded.owner, session = excluded.session,
          description = excluded.description, seen_at = excluded.seen_at,
          lease_until = excluded.lease_until, is_stopped = 0, trouble = NULL, obstacle = NULL)sql",
        {name, registration.owner, registration.session, to_json_text(registration.machine), lease_us()});
    write_offers(connection, registration.machine);
    settle_interrupted(connection, connection.query(R"sql(
        SELECT id, interruptions, cancel_requested FROM jobs WHERE state = 'running'
        AND machine = ? FOR UPDATE)sql",
                                                    {name}));
  });
  return has_joined;
}

void MachineStore::update_offers(const Registration& registration) {
  database_.write([&](Connection& connection) {
    if (connection.query_one(
            "UPDATE machines SET description = ? WHERE name = ? AND session = ? RETURNING name",
            {to_json_text(registration.machine), registration.machine.name, registration.session}))
      write_offers(connection, registration.machine);
  });
}

bool MachineStore::renew(const MachineSession& session) {
  std::optional<Row> row;
  database_.change_rows(
      [&](Connection& connection) {
        row = connection.query_one(
            R"sql(
        UPDATE machines SET seen_at = CLOCK(), lease_until = CLOCK() + ? WHERE name = ?
        AND session = ? RETURNING name)sql",
            {lease_us(), session.name, session.id});
      },
      Durability::relaxed);
  return row.has_value();
}

void MachineStore::set_obstacle(const MachineSession& session, const std::optional<std::string>& obstacle) {
  database_.change_rows(
      [&](Connection& connection) {
        connection.execute("UPDATE machines SET obstacle = ? WHERE name = ? AND session = ?",
                           {obstacle, session.name, session.id});
      },
      Durability::relaxed);
}

void MachineStore::set_trouble(const MachineSession& session, const std::optional<std::string>& trouble) {
  database_.change_rows([&](Connection& connection) {
    connection.execute("UPDATE machines SET trouble = ? WHERE name = ? AND session = ?",
                       {trouble, session.name, session.id});
  });
}

void MachineStore::leave(const MachineSession& session) {
  database_.change_rows([&](Connection& connection) {
    connection.execute("UPDATE machines SET is_stopped = 1, seen_at = CLOCK() WHERE name = ? AND session = ?",
                       {session.name, session.id});
  });
}

void MachineStore::note_that_none_is_online() {
  database_.write([](Connection& connection) {
    connection.execute("UPDATE machines SET is_stopped = 1 WHERE is_stopped = 0");
  });
}

std::vector<std::string> MachineStore::sweep() {
  const std::int64_t interval = microseconds_of(interval_s());
  std::vector<std::string> ids;
  database_.change_rows(
      [&](Connection& connection) {
        ids.clear();
        const std::optional<Row> last = connection.query_one(
            R"sql(
        SELECT swept_at, COALESCE(CLOCK() - swept_at, 0) AS gap FROM sweeps
        WHERE swept_at IS NULL OR ABS(CLOCK() - swept_at) > ? FOR UPDATE SKIP LOCKED)sql",
            {interval / 2});
        if (!last) return;
        // A long gap means that no daemon could reach the database, so the leases are extended by the gap.
        if ((*last)["gap"].integer() > 2 * interval) {
          connection.execute(
              "UPDATE machines SET lease_until = lease_until + ?1 WHERE lease_until > ?2 AND seen_at < ?3",
              {(*last)["gap"], (*last)["swept_at"], (*last)["swept_at"].integer() + (2 * interval)});
        }
        connection.execute("UPDATE sweeps SET swept_at = CLOCK()");
        const std::vector<Row> jobs = lock_abandoned_jobs(connection);
        settle_interrupted(connection, jobs);
        std::ranges::transform(jobs, std::back_inserter(ids),
                               [](const Row& job) { return job["id"].text(); });
      },
      Durability::relaxed);
  return ids;
}

std::vector<FleetMachine> MachineStore::list() const {
  std::vector<Row> rows;
  database_.read([&](Connection& connection) {
    rows = connection.query(
        R"sql(
        SELECT description, seen_at, is_stopped, trouble, lease_until > CLOCK() AS has_lease, (SELECT id
        FROM jobs WHERE state = 'running' AND machine = name) AS job FROM machines)sql");
  });
  std::vector<FleetMachine> machines;
  for (const Row& row : rows) {
    FleetMachine& machine = machines.emplace_back(from_json_text<FleetMachine>(row["description"].text()));
    machine.state = status_of_machine(row);
    machine.job = row["job"].optional_text();
    machine.trouble = row["trouble"].optional_text();
    machine.seen_at = last_seen(machine, row["seen_at"].time());
  }
  std::ranges::sort(machines, {}, &FleetMachine::name);
  return machines;
}

void MachineStore::forget(const std::string& name) {
  static const std::string sql_of_stranded_job = fmt::format(
      R"sql(
        SELECT id FROM jobs WHERE state = 'queued' AND {} AND NOT EXISTS (SELECT 1 FROM machines
        WHERE name != ?1 AND {}) LIMIT 1)sql",
      sql_of_suiting("?1", "jobs.route"), sql_of_suiting("name", "jobs.route"));
  database_.write([&](Connection& connection) {
    const std::optional<Row> machine = lock_machine(connection, name);
    if (!machine)
      throw Error(ErrorCode::not_found, "There is no machine {:?}. `aneprof machines` lists them.", name);
    if ((*machine)["is_online"].integer() != 0)
      throw Error(ErrorCode::conflict, "The machine {:?} is online. Stop its daemon first.", name);
    if (const auto job = connection.query_one(sql_of_stranded_job, {name})) {
      throw Error(ErrorCode::conflict,
                  "Job {} is queued, and only {:?} could run it. Cancel such jobs first.",
                  (*job)["id"].text(), name);
    }
    keep_latest_round(connection);
    connection.execute("DELETE FROM machines WHERE name = ?", {name});
  });
}

}  // namespace aneprof
