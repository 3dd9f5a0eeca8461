#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/documents/lab/fleet.hpp"
#include "core/fleet/traits.hpp"
#include "server/store/sql/connection.hpp"

namespace aneprof {

// How firmly a job keeps to its home: the first machine that ran its benchmark, of those that live.
enum class Affinity : std::uint8_t {
  none,
  // The job goes to another machine rather than wait for its home.
  loose,
  strict,
};

// Which machines may take a job.
struct Routing {
  Traits needs;
  Affinity affinity = Affinity::none;
  // These name the benchmark whose home the job keeps to.
  std::string project;
  std::string benchmark;
};

// Part of the transaction that has just inserted the job. Jobs with the same needs have the same route, which
// is empty if they have none.
std::string give_route(Connection& connection, const std::string& job_id, const Routing& routing);

// A condition that holds if the machine offers all that the route needs. Both arguments are SQL.
std::string sql_of_suiting(std::string_view machine, std::string_view route);
// A condition on a row of `machines`.
constexpr const char* sql_of_being_at_work = "is_stopped = 0 AND trouble IS NULL AND lease_until > CLOCK()";

// What a job lacks, unless some machine that is at work can take it.
std::optional<std::string> lack_of_machines(Connection& connection, const std::string& route);

}  // namespace aneprof
