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

  // Returns the path of the faulty field, such as "benchmark[2].launches".
  const std::string& field() const { return field_; }

 private:
  std::string field_;
};

// Checks `value` against a schema and fills in the defaults. Throws a SchemaFault at the first fault. In
// messages, field paths start with `name`. If `name` is empty, the value itself is called `whole`. Only the
// keywords and forms that our schemas use are supported. Any other throws, so that no rule is ignored.
void validate(nlohmann::json& value, const nlohmann::json& schema, const std::string& name,
              const SchemaLibrary& library, std::string_view whole = "The body");

}  // namespace aneprof
