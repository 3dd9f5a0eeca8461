#pragma once

#include "server/store/connection.hpp"

namespace aneprof {

// 0 for a new database.
std::int64_t format_of(Connection& connection);
std::int64_t current_format();

// Applies the migrations that the database lacks, inside the caller's transaction.
void migrate(Connection& connection);

}  // namespace aneprof
