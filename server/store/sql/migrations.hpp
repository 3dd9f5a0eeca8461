#pragma once

#include "server/store/sql/connection.hpp"

namespace aneprof {

std::int64_t current_format();

// Applies the migrations that the database lacks, inside the caller's transaction.
void migrate(Connection& connection);

}  // namespace aneprof
