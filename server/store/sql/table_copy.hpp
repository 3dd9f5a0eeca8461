#pragma once

#include "server/store/sql/connection.hpp"

namespace aneprof {

// Puts every row of one database in the place of another's, within the callers' transactions. Both must have
// the current format. No machine is online in the copy.
void copy_tables(Connection& from, Connection& to);

}  // namespace aneprof
