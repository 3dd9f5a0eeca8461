#include "core/report/text/diff_text.hpp"
#include "server/api/requests/responses.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {

Reply get_diff(const Call& call, ModelLibrary& models, ModelDiffer& differ) {
  const auto query = call.query<DiffQuery>();
  if (!query.base)
    throw Error(ErrorCode::invalid_request, "Give the id of the model before the change, as `base`.");
  const ModelDescription candidate = models.get(Digest::parse(call.path_parameter), call.caller.name);
  const ModelDescription base = models.get(*query.base, call.caller.name);
  models.require_files_of(base);
  models.require_files_of(candidate);
  const ModelDiff diff = differ.diff(base, candidate, query.chip, query.function).diff;
  return query.format == "text" ? typed_response(Status::ok, "text/plain; charset=utf-8", diff_text(diff))
                                : json_response(Status::ok, diff);
}

}  // namespace aneprof
