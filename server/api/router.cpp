#include "server/api/router.hpp"

#include <boost/scope/scope_exit.hpp>
#include <fmt/ranges.h>

#include <array>

#include "server/api/requests/access.hpp"
#include "server/api/requests/long_responses.hpp"
#include "server/api/requests/request_log.hpp"
#include "server/api/requests/responses.hpp"
#include "server/api/requests/target.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {
namespace {

struct Route {
  std::string_view method;
  // As in schemas/openapi.json.
  std::string_view path;
  // Nothing if it is open to all.
  std::optional<Scope> scope;
  Reply (*handle)(const Call&, Services&);
  Pace pace = Pace::quick;
  BodyLimit (*expect_body)(Call&, Services&) = expect_json;
};

constexpr auto routes = std::to_array<Route>({
    {"GET", "/", std::nullopt, get_dashboard},
    {"GET", "/assets/{name}", std::nullopt, get_dashboard_asset},
    {"GET", "/llms.txt", std::nullopt, get_agent_guide},
    {"GET", "/healthz", std::nullopt, get_health},
    {"GET", "/metrics", Scope::read, get_metrics, Pace::slow},
    {"GET", "/v1/machine", Scope::read, get_machine},
    {"GET", "/v1/machines", Scope::read, list_machines},
    {"DELETE", "/v1/machines/{name}", Scope::admin, forget_machine, Pace::write},
    {"GET", "/v1/openapi.json", Scope::read, get_openapi},
    {"GET", "/v1/schemas/{name}", Scope::read, get_schema},
    {"POST", "/v1/models", Scope::submit, add_models, Pace::slow, expect_models},
    {"GET", "/v1/models/{id}", Scope::read, get_model, Pace::slow},
    {"DELETE", "/v1/models/{id}", Scope::admin, delete_model, Pace::slow},
    {"GET", "/v1/models/{id}/fallback", Scope::read, get_fallback, Pace::slow},
    {"GET", "/v1/blobs", Scope::read, find_like_blob, Pace::slow},
    {"POST", "/v1/blobs", Scope::submit, add_blob, Pace::slow, expect_upload},
    {"GET", "/v1/blobs/{digest}", Scope::read, get_blob, Pace::slow},
    {"PUT", "/v1/blobs/{digest}", Scope::submit, put_blob, Pace::slow, expect_blob},
    {"POST", "/v1/jobs", Scope::submit, submit_job, Pace::slow},
    {"GET", "/v1/jobs", Scope::read, list_jobs, Pace::query},
    {"GET", "/v1/jobs/{id}", Scope::read, get_job},
    {"DELETE", "/v1/jobs/{id}", Scope::admin, delete_job, Pace::write},
    {"POST", "/v1/jobs/{id}/cancel", Scope::submit, cancel_job, Pace::write},
    {"GET", "/v1/jobs/{id}/events", Scope::read, follow_job},
    {"GET", "/v1/jobs/{id}/report", Scope::read, get_report},
    {"POST", "/v1/batches", Scope::submit, submit_batch, Pace::slow},
    {"GET", "/v1/batches/{id}", Scope::read, get_batch},
    {"GET", "/v1/batches/{id}/report", Scope::read, get_batch_report},
    {"POST", "/v1/results", Scope::submit, import_results, Pace::bulk, expect_import},
    {"GET", "/v1/compare", Scope::read, compare_jobs},
    {"GET", "/v1/history", Scope::read, get_history, Pace::query},
    {"GET", "/v1/changes", Scope::read, list_changes, Pace::query},
    {"POST", "/v1/changes/{id}/mark", Scope::submit, put_mark, Pace::slow},
    {"GET", "/v1/queue", Scope::read, get_queue},
    {"POST", "/v1/queue/pause", Scope::admin, pause_queue, Pace::write},
    {"POST", "/v1/queue/resume", Scope::admin, resume_queue, Pace::write},
    {"POST", "/v1/queue/drain", Scope::admin, drain_queue, Pace::write},
    {"POST", "/v1/tokens", Scope::admin, create_token, Pace::write},
    {"GET", "/v1/tokens", Scope::admin, list_tokens},
    {"DELETE", "/v1/tokens/{name}", Scope::admin, revoke_token, Pace::write},
    {"POST", "/v1/tokens/{name}/confirm", Scope::admin, confirm_token, Pace::write},
    {"POST", "/v1/clean-up", Scope::admin, clean_up, Pace::slow},
    {"POST", "/v1/backups", Scope::admin, prepare_backup, Pace::slow},
    {"GET", "/v1/backups/{digest}", Scope::admin, get_database_copy, Pace::slow},
    {"DELETE", "/v1/backups/{digest}", Scope::admin, delete_database_copy, Pace::slow},
});

bool is_job_id(const std::string& text) {
  constexpr std::size_t uuid_length = 36;
  return text.size() == uuid_length && text.find_first_not_of("0123456789abcdef-") == std::string::npos;
}

void admit_caller(const Route& route, Call& call, RequestTrace& trace, const Services& services) {
  trace.method = route.method;
  trace.route = route.path;
  if (route.path.starts_with("/v1/jobs/") && is_job_id(call.path_parameter)) trace.job = call.path_parameter;
  if (!route.scope) return;
  call.caller = identify(call.request, services.tokens);
  trace.caller = call.caller.name.value_or("");
  require_scope(call.caller, *route.scope);
}

Handling handle_with(const Route& route, const std::shared_ptr<Call>& call, Services& services) {
  const Request& request = call->request;
  call->query_json = services.rules.check_query(parse_query(request.query), route.method, route.path);
  services.rules.check_headers({request.headers.begin(), request.headers.end()}, route.method, route.path);
  const auto receive = [call, &services](std::string_view bytes) {
    if (call->upload) {
      services.right_of_way.give_way_after(call->received_bytes += std::ssize(bytes));
      call->upload->append(bytes);
    } else if (call->long_body) {
      call->long_body->append(bytes);
    } else {
      call->body += bytes;
    }
  };
  return {.body_limit = route.expect_body(*call, services),
          .pace = route.pace,
          .receive = receive,
          .respond = [call, &route, &services] {
            spend_on_parsing(std::ssize(call->body));
            call->lease_hold = services.leases.hold();
            const boost::scope::scope_exit release([&] { call->lease_hold.reset(); });
            return with_spooled_body(route.handle(*call, services), services.scratch);
          }};
}

Handling begin(Request request, RequestTrace& trace, Services& services) {
  services.hosts.require_own(request);
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  std::vector<std::string_view> allowed;
  for (const Route& route : routes) {
    const std::optional<std::string> parameter = match_path(route.path, request.path);
    if (!parameter) continue;
    if (route.method == method) {
      const auto call =
          std::make_shared<Call>(Call{.request = std::move(request), .path_parameter = *parameter});
      admit_caller(route, *call, trace, services);
      return handle_with(route, call, services);
    }
    allowed.push_back(route.method);
  }
  if (allowed.empty()) {
    throw Error(ErrorCode::not_found,
                "There is no route {:?}. GET /llms.txt is a short guide, and /v1/openapi.json lists them.",
                request.path);
  }
  throw WrongMethod(request, fmt::to_string(fmt::join(allowed, ", ")));
}

}  // namespace

Application make_api(Services& services) {
  const auto refuse = [&services](const std::exception& exception, const RequestTrace& trace) {
    Response response = problem_response(exception, trace.id);
    if (response.status == Status::insufficient_storage) services.janitor.hurry();
    return response;
  };
  const auto note_answer = [&services](const RequestTrace& trace, const Response& response, double seconds) {
    record_answer(trace, response, seconds, services.metrics);
  };
  return {.begin = [&services](Request request,
                               RequestTrace& trace) { return begin(std::move(request), trace, services); },
          .begin_heavy_work = [&services] { return services.right_of_way.occupy(); },
          .refuse = refuse,
          .note_answer = note_answer};
}

}  // namespace aneprof
