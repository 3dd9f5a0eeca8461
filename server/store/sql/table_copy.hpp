#pragma once

#include "server/store/sql/connection.hpp"

namespace aneprof {

// Replaces the rows of `to` with those of `from`, within the caller's transactions. Both databases must have
// the current format. No machine is online in the copy.
void copy_tables(Connection& from, Connection& to);

}  // namespace aneprof
