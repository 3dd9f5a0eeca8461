#pragma once

#include "server/store/sql/connection.hpp"

namespace aneprof {

// Gives an empty database the baseline format, inside the caller's transaction.
void create_sqlite_tables(Connection& connection);

}  // namespace aneprof
