#pragma once

#include <boost/pfr.hpp>

#include "core/documents/job_request.hpp"

namespace aneprof {

// A schema keeps a field's notes under this keyword. The daemon leaves the keyword out of the schemas that it
// serves.
constexpr const char* field_note_keyword = "x-offered";

// Holds what the schema says about a request field or an engine option, beyond its allowed values.
// CONTRIBUTING.md lists the keys.
struct FieldNote {
  std::string name;
  // These kinds of job use the field. The list is empty if all kinds do.
  std::vector<JobKind> kinds;
  // The field is not offered in these places: a client such as "mcp", a job kind, or both as "cli:compare".
  std::vector<std::string> not_in;
  // The flag is in CLI11's syntax, such as "-n,--iterations".
  std::string flag;
  std::string help;
  std::string section;
  std::string placeholder;

  bool is_used_by(JobKind kind) const;
  bool is_offered_by(const std::string& client, JobKind kind) const;
  std::string long_flag() const { return flag.substr(flag.rfind(',') + 1); }
  // A switch such as --no-cold sets its field to false.
  bool is_negated() const { return long_flag().starts_with("--no-"); }
};

// Both functions return the notes in the schema's order.
const std::vector<FieldNote>& request_field_notes();
const std::vector<FieldNote>& engine_option_notes();

// A field of such a type gets its flag from its note alone.
template <class Field>
concept PlainField =
    std::is_same_v<Field, bool> ||
    (std::is_same_v<Field, Omittable<typename Field::value_type>> &&
     (std::is_arithmetic_v<typename Field::value_type> || std::is_enum_v<typename Field::value_type> ||
      std::is_same_v<typename Field::value_type, std::string>));

// Calls `visit` with the request's field that the note describes, if that field is a PlainField.
void visit_plain_field(auto& request, const FieldNote& note, const auto& visit) {
  boost::pfr::for_each_field_with_name(request, [&]<class Field>(std::string_view name, Field& field) {
    if constexpr (PlainField<std::remove_const_t<Field>>) {
      if (name == note.name) visit(field);
    }
  });
}

}  // namespace aneprof
