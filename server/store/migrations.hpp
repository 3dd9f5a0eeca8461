#pragma once

#include "server/store/connection.hpp"

namespace aneprof {

// Applies the migrations that the database lacks, inside the caller's transaction.
void migrate(Connection& connection);

}  // namespace aneprof
