#pragma once

#include "core/documents/history.hpp"
#include "core/documents/queries.hpp"
#include "server/store/database.hpp"

namespace aneprof {

// Part of the transaction that finishes a job. Creates the series if it is new.
void add_points(Connection& connection, const Series& series);

History read_history(Database& database, const HistoryQuery& query);

}  // namespace aneprof
