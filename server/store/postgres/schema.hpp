#pragma once

#include "server/store/sql/connection.hpp"

namespace aneprof {

// Gives an empty database the baseline format, inside the caller's transaction.
void create_postgres_tables(Connection& connection);
// Advances the sequences past rows that were inserted with explicit numbers.
void resume_sequences(Connection& connection);

}  // namespace aneprof
