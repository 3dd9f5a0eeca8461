#include <vector>

#include "core/documents/queries.hpp"
#include "core/report/coreml_cli_json.hpp"
#include "core/report/fallback_text.hpp"
#include "server/api/handlers.hpp"
#include "server/api/responses.hpp"

namespace aneprof {
namespace {

std::vector<Fallback> predict(const Digest& id, const FallbackQuery& query, const Caller& caller,
                              Services& services) {
  const ModelDescription model = services.models.get(id, caller.name);
  std::vector<Fallback> fallbacks;
  for (const Chip chip : every_chip) {
    if (query.chip != "all" && query.chip != name_of(chip)) continue;
    Fallback& fallback = fallbacks.emplace_back(services.fallbacks.predict(model, chip, query.function));
    if (query.base)
      fallback.base = change_since(
          services.fallbacks.predict(services.models.get(*query.base, caller.name), chip, query.function),
          fallback);
    if (!query.ops && query.format != "coreml-cli") fallback.operations.reset();
  }
  return fallbacks;
}

}  // namespace

Reply get_fallback(const Call& call, Services& services) {
  const auto query = call.query<FallbackQuery>();
  const std::vector<Fallback> fallbacks =
      predict(Digest::parse(call.path_parameter), query, call.caller, services);
  const bool is_one = fallbacks.size() == 1;
  if (query.format == "text")
    return typed_response(Status::ok, "text/plain; charset=utf-8",
                          is_one ? fallback_text(fallbacks.front()) : chips_text(fallbacks));
  if (query.format == "coreml-cli")
    return typed_response(Status::ok, "application/json", coreml_cli_json(services.machine, fallbacks));
  return is_one ? json_response(Status::ok, fallbacks.front())
                : json_response(Status::ok, FallbackList{fallbacks});
}

}  // namespace aneprof
