#include <vector>

#include "core/documents/lab/queries.hpp"
#include "core/report/export/coreml_cli_json.hpp"
#include "core/report/text/check_text.hpp"
#include "core/report/text/fallback_text.hpp"
#include "server/api/requests/long_responses.hpp"
#include "server/api/requests/responses.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {
namespace {

std::vector<Chip> chips_of(const FallbackQuery& query) {
  std::vector<Chip> chips;
  std::ranges::copy_if(every_chip, std::back_inserter(chips),
                       [&](Chip chip) { return query.chip == "all" || query.chip == name_of(chip); });
  return chips;
}

// Returns the request for the predictions that a query asks for.
JobRequest wanted_by(const auto& query, const RequestRules& rules) {
  JobRequest wanted;
  if (query.os) wanted.os = *query.os;
  if (query.function) wanted.function = *query.function;
  try {
    if (query.shapes)
      wanted.shapes = from_json_text<std::map<std::string, Shape>>(
          rules.check_body(*query.shapes, "job-request.json#/properties/shapes"));
  } catch (const Error& error) {
    throw Error(ErrorCode::invalid_request, R"(`shapes` must be JSON like {{"image": [1, 3, 224, 224]}}. {})",
                error.what());
  }
  return wanted;
}

Fallback predict_for(const JobRequest& wanted, const ModelDescription& model, const FallbackQuery& query,
                     const Caller& caller, ModelLibrary& models, FallbackAnalyser& fallbacks) {
  std::optional<Fallback> base;
  if (query.base) {
    base = fallbacks.predict(models.get(*query.base, caller.name), wanted);
    base->operations.reset();
  }
  Fallback fallback = fallbacks.predict_with_other_functions(model, wanted);
  if (base) fallback.base = change_since(*base, fallback);
  if (!query.ops && query.format != "coreml-cli") fallback.operations.reset();
  return fallback;
}

}  // namespace

// The ops of only one chip are in memory at a time.
Reply get_fallback(const Call& call, const DataDirectory& directory, const Lab& lab,
                   const RequestRules& rules, ModelLibrary& models, FallbackAnalyser& fallbacks) {
  const auto query = call.query<FallbackQuery>();
  const ModelDescription model = models.get(Digest::parse(call.path_parameter), call.caller.name);
  const std::vector<Chip> chips = chips_of(query);
  JobRequest wanted = wanted_by(query, rules);
  const auto predict = [&](Chip chip) {
    wanted.chip = chip;
    return predict_for(wanted, model, query, call.caller, models, fallbacks);
  };
  if (query.format == "coreml-cli")
    return typed_response(Status::ok, "application/json", coreml_cli_json(lab.own_machine(), chips, predict));
  const bool is_text = query.format == "text";
  const std::string plain_text = "text/plain; charset=utf-8";
  if (chips.size() == 1) {
    const Fallback fallback = predict(chips.front());
    return is_text ? typed_response(Status::ok, plain_text, fallback_text(fallback))
                   : json_response(Status::ok, fallback);
  }
  if (is_text) {
    std::vector<Fallback> reports;
    for (const Chip chip : chips) {
      reports.emplace_back(predict(chip)).operations.reset();
    }
    return typed_response(Status::ok, plain_text, chips_text(reports));
  }
  ListBody body(directory.scratch(), "fallbacks");
  for (const Chip chip : chips) {
    body.add(to_json_text(predict(chip)));
  }
  return std::move(body).finish(Status::ok, FallbackList());
}

Reply get_check(const Call& call, const RequestRules& rules, ModelLibrary& models,
                FallbackAnalyser& fallbacks) {
  const auto query = call.query<CheckQuery>();
  JobRequest wanted = wanted_by(query, rules);
  wanted.chip = query.chip;
  ModelCheck check =
      fallbacks.check_graph(models.get(Digest::parse(call.path_parameter), call.caller.name), wanted, true);
  if (std::ranges::count(check.not_checked, FindingKind::numbers, &NotChecked::what) == 0)
    check.not_checked.push_back({.what = FindingKind::numbers,
                                 .why = "The model was not run. A job of the kind `check` runs it.",
                                 .by_choice = true});
  return query.format == "text" ? typed_response(Status::ok, "text/plain; charset=utf-8", check_text(check))
                                : json_response(Status::ok, check);
}

}  // namespace aneprof
