#pragma once

#include <string>
#include <string_view>

#include "server/store/sql/row.hpp"

namespace aneprof {

// These three read a column that can be large without loading more than the thread's Allowance.

// Returns items for a SELECT list. They have one parameter, which takes allowance_in_sql().
std::string sql_within_allowance(std::string_view column);
SqlValue allowance_in_sql();

// Throws OverAllowance if the text was left out.
const std::string& text_within_allowance(const Row& row);

}  // namespace aneprof
