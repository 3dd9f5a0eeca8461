#include "server/api/router.hpp"

#include <fmt/ranges.h>

#include <array>

#include "server/api/access.hpp"
#include "server/api/handlers.hpp"
#include "server/api/responses.hpp"
#include "server/api/target.hpp"

namespace aneprof {
namespace {

enum class Pace : std::uint8_t { quick, slow };

struct Route {
  std::string_view method;
  // As in schemas/openapi.json.
  std::string_view path;
  Reply (*handle)(const Call&, Services&);
  Pace pace = Pace::quick;
  BodyLimit (*expect_body)(Call&, Services&) = expect_json;
};

constexpr auto routes = std::to_array<Route>({
    {"GET", "/healthz", get_health},
    {"GET", "/v1/machine", get_machine},
    {"GET", "/v1/openapi.json", get_openapi},
    {"GET", "/v1/schemas/{name}", get_schema},
    {"POST", "/v1/models", add_models, Pace::slow, expect_models},
    {"GET", "/v1/models/{id}", get_model, Pace::slow},
    {"GET", "/v1/models/{id}/fallback", get_fallback, Pace::slow},
    {"GET", "/v1/blobs/{digest}", get_blob},
    {"PUT", "/v1/blobs/{digest}", put_blob, Pace::slow, expect_blob},
    {"POST", "/v1/jobs", submit_job, Pace::slow},
    {"GET", "/v1/jobs", list_jobs},
    {"GET", "/v1/jobs/{id}", get_job},
    {"POST", "/v1/jobs/{id}/cancel", cancel_job},
    {"GET", "/v1/jobs/{id}/events", follow_job},
    {"GET", "/v1/jobs/{id}/report", get_report},
    {"POST", "/v1/batches", submit_batch, Pace::slow},
    {"GET", "/v1/batches/{id}", get_batch},
    {"GET", "/v1/batches/{id}/report", get_batch_report},
    {"POST", "/v1/results", import_results, Pace::slow, expect_import},
    {"GET", "/v1/compare", compare_jobs},
    {"GET", "/v1/history", get_history},
    {"GET", "/v1/changes", list_changes, Pace::slow},
    {"POST", "/v1/changes/{id}/mark", put_mark},
});

Handling handle_with(const Route& route, const std::shared_ptr<Call>& call, Services& services) {
  const Request& request = call->request;
  call->query_json = services.rules.check_query(parse_query(request.query), route.method, route.path);
  services.rules.check_headers({request.headers.begin(), request.headers.end()}, route.method, route.path);
  const auto receive = [call](std::string_view bytes) {
    if (call->upload) {
      call->upload->append(bytes);
    } else {
      call->body += bytes;
    }
  };
  return {.body_limit = route.expect_body(*call, services),
          .is_slow = route.pace == Pace::slow,
          .receive = receive,
          .respond = [call, &route, &services] { return route.handle(*call, services); }};
}

Handling begin(Request request, Services& services) {
  require_local_caller(request);
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  std::vector<std::string_view> allowed;
  for (const Route& route : routes) {
    const std::optional<std::string> parameter = match_path(route.path, request.path);
    if (!parameter) continue;
    if (route.method == method) {
      return handle_with(
          route, std::make_shared<Call>(Call{.request = std::move(request), .path_parameter = *parameter}),
          services);
    }
    allowed.push_back(route.method);
  }
  if (allowed.empty()) {
    throw Error(ErrorCode::not_found, "There is no route {:?}. GET /v1/openapi.json lists them.",
                request.path);
  }
  throw WrongMethod(request, fmt::to_string(fmt::join(allowed, ", ")));
}

}  // namespace

Application make_api(Services& services) {
  return {.begin = [&services](Request request) { return begin(std::move(request), services); },
          .refuse = problem_response};
}

}  // namespace aneprof
