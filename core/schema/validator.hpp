#pragma once

#include <string>
#include <utility>

#include "core/schema/schema_library.hpp"
#include "core/values/error.hpp"

namespace aneprof {

class SchemaFault : public Error {
 public:
  SchemaFault(std::string field, const std::string& message)
      : Error(ErrorCode::invalid_request, "{}", message), field_(std::move(field)) {}

  // Such as "benchmark[2].launches".
  const std::string& field() const { return field_; }

 private:
  std::string field_;
};

// Checks `value` against a schema and fills in the defaults. Throws a SchemaFault at the first fault.
// Fields are named from `name`. Without one, the value itself is called `whole`.
// It knows the keywords that our schemas use, in the forms that they use, and throws on any other rather than
// ignore a rule.
void validate(nlohmann::json& value, const nlohmann::json& schema, const std::string& name,
              const SchemaLibrary& library, std::string_view whole = "The body");

}  // namespace aneprof
