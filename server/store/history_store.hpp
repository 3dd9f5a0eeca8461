#pragma once

#include "core/documents/history.hpp"
#include "core/documents/queries.hpp"
#include "server/store/database.hpp"

namespace aneprof {

// Its number, unless no series has its key.
std::optional<std::int64_t> find_series(Connection& connection, const Series& series);
// Equal for series with equal keys.
std::string key_text_of(const Series& series);

// Part of the transaction that finishes a job. Creates the series if it is new.
void add_points(Connection& connection, const Series& series);

History read_history(Database& database, const HistoryQuery& query);

// Newest first.
ChangeList read_changes(Database& database, const ChangesQuery& query);
// Throws not_found unless the series has that change point now.
Change mark_change(Database& database, const std::string& id, ChangeMark mark);

}  // namespace aneprof
