#pragma once

#include <string>

#include "server/api/rules/schema_library.hpp"

namespace aneprof {

// Checks `value` against a schema and fills in the defaults. Throws invalid_request at the first fault,
// calling the value `name`, or "the body" if that is empty.
// It knows the keywords that the request schemas use, and throws on any other rather than ignore a rule.
void validate(nlohmann::json& value, const nlohmann::json& schema, const std::string& name,
              const SchemaLibrary& library);

}  // namespace aneprof
