#pragma once

#include <cstdlib>
#include <memory>

#include "core/system/files.hpp"
#include "server/store/blobs/model_store.hpp"
#include "server/store/jobs/attempts.hpp"
#include "server/store/jobs/job_reader.hpp"
#include "server/store/jobs/job_writer.hpp"
#include "server/store/postgres/postgres_database.hpp"
#include "server/store/sqlite/sqlite_database.hpp"

namespace aneprof {

// tests/e2e/storage/test_store.py starts a server, and runs the suites "store" and "fleet" with this set.
inline const char* postgres_url() {
  return std::getenv("ANEPROF_TEST_POSTGRESQL_URL");
}

inline std::unique_ptr<Database> new_database(const std::filesystem::path& folder) {
  if (postgres_url() == nullptr) return std::make_unique<SqliteDatabase>(folder / "test.db");
  const PostgresAddress address{.url = postgres_url()};
  PostgresConnection(address).run_script("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
  return std::make_unique<PostgresDatabase>(address);
}

struct Store {
  TemporaryDirectory directory{std::filesystem::temp_directory_path()};
  std::unique_ptr<Database> database = new_database(directory.path());
  JobWriter writer{*database, 1000};
  JobReader reader{*database};
  std::unique_ptr<MachineStore> owned_machines = postgres_url() == nullptr
                                                     ? std::make_unique<SingleMachineStore>(*database)
                                                     : std::make_unique<MachineStore>(*database, 60);
  MachineStore& machines = *owned_machines;

  Store() {
    Leases leases;
    ModelStore(*database, leases).save({}, {});
  }

  Attempts join(const FleetMachine& machine) {
    const Registration registration{.machine = machine, .owner = machine.name, .session = new_uuid()};
    machines.join(registration, {.of_itself = true});
    return {*database, registration.machine_session()};
  }

  void run_sql(const std::string& sql) const {
    database->write([&](Connection& connection) { connection.execute(sql); });
  }
};

}  // namespace aneprof
