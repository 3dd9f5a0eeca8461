#pragma once

#include <nlohmann/json.hpp>

#include <string_view>

namespace aneprof {

// Refuses, beyond bad syntax, deep nesting and a key that appears twice, of which one would be lost.
void check_strictly(std::string_view text, int max_depth);
nlohmann::json parse_strictly(std::string_view text, int max_depth);

}  // namespace aneprof
