#include "server/jobs/admission/field_check.hpp"

#include <fmt/ranges.h>

#include "core/gates/budget_gates.hpp"
#include "core/json/json_pieces.hpp"
#include "core/json/json_text.hpp"
#include "core/schema/field_notes.hpp"

namespace aneprof {
namespace {

// Returns each field's JSON text, keyed by the field's name.
std::map<std::string, std::string> members_of(const JobRequest& request) {
  std::map<std::string, std::string> members;
  for_each_member(to_json_text(request),
                  [&](const std::string& name, std::string_view value) { members.emplace(name, value); });
  return members;
}

}  // namespace

void FieldCheck::warn(std::initializer_list<std::pair<std::string, bool>> fields, std::string_view reason) {
  std::vector<std::string_view> names;
  for (const auto& [name, is_set] : fields) {
    explained_.insert(name);
    if (is_set) names.emplace_back(name);
  }
  if (names.empty()) return;
  warnings_.push_back(
      make_warning(WarningCode::not_used, fmt::format("`{}` {} not used. {}", fmt::join(names, "`, `"),
                                                      names.size() == 1 ? "was" : "were", reason)));
}

std::vector<Warning> FieldCheck::finish(JobKind kind_in_the_schema) && {
  const bool is_in_a_suite = arrival_ == Arrival::in_a_suite;
  const bool can_be_recorded = request_.kind == JobKind::profile && request_.context.commit;
  warn({{"replace", !is_in_a_suite && request_.replace == true && !can_be_recorded}},
       "Only a profile with a `context.commit` is recorded.");
  warn({{"same_push", request_.same_push == true && !request_.supersede}}, "It needs `supersede`.");

  std::map<std::string, std::string> given = members_of(request_);
  std::map<std::string, std::string> usual = members_of(defaults_);
  for (const FieldNote& note : request_field_notes()) {
    const bool is_used = is_in_a_suite
                             ? note.is_used_by(JobKind::profile) || note.is_used_by(JobKind::compare)
                             : note.is_used_by(kind_in_the_schema);
    if (is_used || explained_.contains(note.name) || !given.contains(note.name)) continue;
    warn({{note.name, given[note.name] != usual[note.name]}},
         fmt::format("A {} job has no use for it.", name_of(request_.kind)));
  }
  return std::move(warnings_);
}

void check_fields_without_a_base(FieldCheck& check) {
  const JobRequest& request = check.request();
  if (request.base)
    throw Error(ErrorCode::invalid_request,
                R"(`base` and the `kind` "compare" go together. Add "kind": "compare".)");
  if (check.arrival() == Arrival::alone &&
      (!request.gates.value_or(std::vector<std::string>()).empty() || request.floors)) {
    throw Error(ErrorCode::invalid_request,
                "`gates` and `floors` need a base, and a {} job has none, so nothing would be checked. Use "
                "the `kind` \"compare\", or a batch with `base_commits`.",
                name_of(request.kind));
  }
  if (check.arrival() == Arrival::in_a_suite) return;
  check.warn({{"pairs", request.pairs.has_value()},
              {"interleave", request.interleave.has_value()},
              {"floors", request.floors.has_value()},
              {"gates", request.gates.has_value()},
              {"family_size", request.family_size.has_value()},
              {"accept", request.accept && !has_budgets(request) && !request.reference && !request.dataset}},
             "Only a comparison with a base has a use for that.");
}

void check_timing_fields(FieldCheck& check) {
  const JobRequest& request = check.request();
  check.warn({{"chip", request.chip.has_value()}},
             "It is for a fallback or a check job. To choose a machine, give `on.chip`.");
  check.warn({{"budget_s", request.iterations && request.budget_s != check.defaults().budget_s}},
             "`iterations` takes its place.");
}

}  // namespace aneprof
