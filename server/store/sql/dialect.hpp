#pragma once

#include <string>

namespace aneprof {

// The store's SQL is what both databases understand, and these:
//   ? and ?1                              parameters, numbered as SQLite does it
//   CLOCK()                               the database's own time, in microseconds
//   FOR UPDATE, FOR UPDATE SKIP LOCKED    row locks, which SQLite does without
// A sum of integers needs CAST(... AS BIGINT), and a truth value is read as 0 or 1.
std::string in_sqlite(std::string sql);
std::string in_postgres(const std::string& sql);

}  // namespace aneprof
