#pragma once

#include <nlohmann/json.hpp>

#include <string_view>

namespace aneprof {

// Throws for bad syntax, deep nesting, or a duplicate key, since one of that key's values would be lost.
void check_strictly(std::string_view text, int max_depth);
nlohmann::json parse_strictly(std::string_view text, int max_depth);

}  // namespace aneprof
