#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/api/rules/request_rules.hpp"

namespace aneprof {

// Matches `path` against a pattern such as /v1/jobs/{id}, and returns the decoded parameter. Returns an empty
// string if the pattern has no braces, and nullopt if the path does not match.
std::optional<std::string> match_path(std::string_view pattern, std::string_view path);

NamedValues parse_query(std::string_view query);

}  // namespace aneprof
