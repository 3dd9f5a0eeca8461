#pragma once

#include "server/store/sql/connection.hpp"

namespace aneprof {

// This is the first format that was released. A new database starts with this format's tables, and is then
// migrated like any other.
constexpr std::int64_t baseline_format = 5;

std::int64_t current_format();

// Adds the baseline's tables that are the same in both databases, and sets the format.
void complete_baseline(Connection& connection);

// Applies the migrations that the database lacks, inside the caller's transaction.
void migrate(Connection& connection);

}  // namespace aneprof
