#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/documents/lab/fleet.hpp"
#include "core/fleet/traits.hpp"
#include "server/store/sql/connection.hpp"

namespace aneprof {

// Says how firmly a job keeps to its home, which is the first live machine to have run its benchmark.
enum class Affinity : std::uint8_t {
  none,
  // The job goes to another machine rather than wait for its home.
  loose,
  strict,
};

// Says which machines may take a job.
struct Routing {
  Traits needs;
  Affinity affinity = Affinity::none;
  // These name the benchmark whose home the job keeps to.
  std::string project;
  std::string benchmark;
};

// Runs inside the transaction that has just inserted the job, and returns the job's route. Jobs with the same
// needs have the same route, which is empty if they have no needs.
std::string give_route(Connection& connection, const std::string& job_id, const Routing& routing);

// Returns a condition that holds if the machine offers all that the route needs. Both arguments are SQL.
std::string sql_of_suiting(std::string_view machine, std::string_view route);
// This condition applies to a row of `machines`.
constexpr const char* sql_of_being_at_work = "is_stopped = 0 AND trouble IS NULL AND lease_until > CLOCK()";

// Returns a message that says what machine a job waits for, or null if an available machine can take it.
std::optional<std::string> lack_of_machines(Connection& connection, const std::string& route);

}  // namespace aneprof
