#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/api/rules/request_rules.hpp"

namespace aneprof {

// If `path` fits a pattern such as /v1/jobs/{id}, what stood in the braces: empty if there are none.
std::optional<std::string> match_path(std::string_view pattern, std::string_view path);

NamedValues parse_query(std::string_view query);

}  // namespace aneprof
