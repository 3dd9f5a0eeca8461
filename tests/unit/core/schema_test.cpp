#include <doctest/doctest.h>

#include <algorithm>

#include "core/schema/field_notes.hpp"
#include "core/schema/validator.hpp"

namespace aneprof {
namespace {

TEST_SUITE_BEGIN("schema");

ErrorCode code_of_refusal(nlohmann::json value, const char* schema) try {
  static const SchemaLibrary library;
  validate(value, nlohmann::json::parse(schema), "", library);
  throw std::logic_error("It was accepted.");
} catch (const Error& error) {
  return error.code();
}

TEST_CASE("the validator refuses a form of a keyword that it would not apply whole") {
  for (const char* schema :
       {R"({"anyOf": [{"type": "string"}, {"type": "integer"}]})",
        R"({"type": "object", "oneOf": [{"required": ["a", "b"]}, {"required": ["c"]}]})",
        R"({"oneOf": [{"type": "string"}, {"type": "integer"}]})", R"({"format": "email"})",
        R"({"not": {}})"}) {
    CHECK(code_of_refusal("text", schema) == ErrorCode::internal);
  }
}

TEST_CASE("the validator applies the formats that it knows") {
  CHECK(code_of_refusal("yesterday", R"({"format": "date-time"})") == ErrorCode::invalid_request);
  CHECK(code_of_refusal("job-1", R"({"format": "uuid"})") == ErrorCode::invalid_request);
  CHECK_THROWS_AS(code_of_refusal("2026-01-31T09:30:00.5+01:00", R"({"format": "date-time"})"),
                  std::logic_error);
}

template <class Struct>
bool has_the_fields_of(const std::vector<FieldNote>& notes) {
  return std::ranges::is_permutation(boost::pfr::names_as_array<Struct>(), notes, {}, {},
                                     [](const FieldNote& note) { return std::string_view(note.name); });
}

// A field in only one of the two would be accepted and dropped, or could never be set.
TEST_CASE("a request and the engine options have the same fields in their structs as in their schemas") {
  CHECK(has_the_fields_of<JobRequest>(request_field_notes()));
  CHECK(has_the_fields_of<EngineOptions>(engine_option_notes()));
}

TEST_SUITE_END();

}  // namespace
}  // namespace aneprof
