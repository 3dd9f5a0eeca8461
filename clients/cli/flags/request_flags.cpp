#include "clients/cli/flags/request_flags.hpp"

#include <map>

#include "clients/cli/flags/flag_helpers.hpp"
#include "core/schema/field_notes.hpp"
#include "core/text/among.hpp"

namespace aneprof {
namespace {

template <class Field>
CLI::Option* add_noted_flag(CLI::App& app, const std::string& flag, const FieldNote& note, Field& field) {
  CLI::Option* option = nullptr;
  if constexpr (std::is_same_v<Field, bool> || std::is_same_v<Field, Omittable<bool>>) {
    option = app.add_flag_function(
        flag,
        [&field, is_negated = note.is_negated()](std::int64_t count) { field = (count > 0) != is_negated; },
        note.help);
  } else if constexpr (std::is_enum_v<typename Field::value_type>) {
    option = add_choice(app, flag, field, note.help);
  } else {
    option = add_field(app, flag, field, note.help)->allow_extra_args(false);
  }
  if (note.name.ends_with("_bytes")) {
    const std::map<std::string, double> units = {
        {"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}};
    option->transform(CLI::AsNumberWithUnit(units).description(""));
  }
  return note.placeholder.empty() ? option : option->type_name(note.placeholder);
}

void add_request_flag(CLI::App& app, JobRequest& request, const FieldNote& note) {
  visit_plain_field(request, note, [&](auto& field) {
    CLI::Option* option = add_noted_flag(app, note.flag, note, field);
    if (!note.section.empty()) option->group(note.section);
  });
}

void add_engine_flags(CLI::App& app, EngineOptions& options, const std::string& prefix,
                      const std::string& group) {
  for (const FieldNote& note : engine_option_notes()) {
    boost::pfr::for_each_field_with_name(options, [&](std::string_view name, auto& field) {
      if (name == note.name)
        add_noted_flag(app, prefix + note.long_flag().substr(2), note, field)->group(group);
    });
  }
}

}  // namespace

void add_request_flags(CLI::App& app, JobRequest& request, JobKind kind) {
  for (const FieldNote& note : request_field_notes()) {
    if (note.is_offered_by("cli", kind)) add_request_flag(app, request, note);
  }
}

void add_request_flags(CLI::App& app, JobRequest& request, std::initializer_list<std::string_view> fields) {
  for (const FieldNote& note : request_field_notes()) {
    if (is_among(note.name, fields)) add_request_flag(app, request, note);
  }
}

void add_engine_options(CLI::App& app, EngineOptions& options) {
  add_engine_flags(app, options, "--",
                   "Engine options. In `compare`, --base-threads and so on are the base's own");
}

void add_base_engine_options(CLI::App& app, EngineOptions& options) {
  // A group without a name is left out of the help.
  add_engine_flags(app, options, "--base-", "");
}

}  // namespace aneprof
