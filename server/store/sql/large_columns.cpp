#include "server/store/sql/large_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/system/allowance.hpp"

namespace aneprof {

std::string sql_within_allowance(std::string_view column) {
  return fmt::format("OCTET_LENGTH({0}) AS bytes, CASE WHEN OCTET_LENGTH({0}) <= ? THEN {0} END AS document",
                     column);
}

SqlValue allowance_in_sql() {
  // PostgreSQL's lengths have 32 bits.
  return std::min<std::int64_t>(Allowance::left(), INT32_MAX);
}

const std::string& text_within_allowance(const Row& row) {
  Allowance::spend(row["bytes"].integer());
  return row["document"].text();
}

}  // namespace aneprof
