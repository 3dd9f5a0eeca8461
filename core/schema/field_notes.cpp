#include "core/schema/field_notes.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "schemas/schema_files.hpp"

namespace aneprof {
namespace {

std::vector<FieldNote> read_field_notes(const std::string& file) {
  using Names = std::vector<std::string>;
  const auto schema = nlohmann::ordered_json::parse(schema_files().at(file));
  std::vector<FieldNote> notes;
  for (const auto& [name, field] : schema.at("properties").items()) {
    const auto given = field.value(field_note_keyword, nlohmann::ordered_json::object());
    const auto description = field.at("description").get<std::string>();
    FieldNote& note = notes.emplace_back(
        FieldNote{.name = name,
                  .not_in = given.value("not_in", Names()),
                  .flag = given.value("flag", "--" + boost::algorithm::replace_all_copy(name, "_", "-")),
                  .help = given.value("help", description.substr(0, description.find_last_not_of('.') + 1)),
                  .section = given.value("section", ""),
                  .placeholder = given.value("placeholder", "")});
    for (const std::string& kind : given.value("kinds", Names())) {
      note.kinds.push_back(enum_named<JobKind>(kind).value());
    }
  }
  return notes;
}

}  // namespace

bool FieldNote::is_used_by(JobKind kind) const {
  return kinds.empty() || std::ranges::count(kinds, kind) > 0;
}

bool FieldNote::is_offered_by(const std::string& client, JobKind kind) const {
  return is_used_by(kind) && std::ranges::none_of(not_in, [&](const std::string& place) {
           return place == client || place == name_of(kind) || place == client + ':' + name_of(kind);
         });
}

const std::vector<FieldNote>& request_field_notes() {
  static const std::vector<FieldNote> notes = read_field_notes("job-request.json");
  return notes;
}

const std::vector<FieldNote>& engine_option_notes() {
  static const std::vector<FieldNote> notes = read_field_notes("engine-options.json");
  return notes;
}

}  // namespace aneprof
