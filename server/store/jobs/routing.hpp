#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/documents/lab/fleet.hpp"
#include "server/store/sql/connection.hpp"

namespace aneprof {

// How firmly a job keeps to its home: the first machine that ran its benchmark, of those that live.
enum class Loyalty : std::uint8_t {
  none,
  // It goes elsewhere rather than wait.
  loose,
  strict,
};

// Which machines may take a job.
struct Routing {
  Traits needs;
  Loyalty loyalty = Loyalty::none;
  // Whose home it is.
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
