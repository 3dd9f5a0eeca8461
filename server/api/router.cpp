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

template <class Result, class CallReference, class... Needs>
Result call_handler(Result (*handler)(CallReference, Needs...), Call& call,
                    [[maybe_unused]] const Services& services) {
  return handler(call, service<Needs>(services)...);
}

// Gives a handler the services that its parameters name.
template <auto Handler>
auto with_services(Call& call, const Services& services) {
  return call_handler(Handler, call, services);
}

struct Route {
  std::string_view method;
  // The path is spelled as in schemas/openapi.json.
  std::string_view path;
  // A route without a scope needs no authentication.
  std::optional<Scope> scope;
  Reply (*handle)(Call&, const Services&);
  Pace pace = Pace::quick;
  BodyLimit (*expect_body)(Call&, const Services&) = with_services<expect_json>;
};

constexpr auto routes = std::to_array<Route>({
    {"GET", "/", std::nullopt, with_services<get_dashboard>},
    {"GET", "/assets/{name}", std::nullopt, with_services<get_dashboard_asset>},
    {"GET", "/llms.txt", std::nullopt, with_services<get_agent_guide>},
    {"GET", "/healthz", std::nullopt, with_services<get_health>},
    {"GET", "/metrics", Scope::read, with_services<get_metrics>, Pace::slow},
    {"GET", "/v1/machine", Scope::read, with_services<get_machine>, Pace::slow},
    {"GET", "/v1/machines", Scope::read, with_services<list_machines>, Pace::slow},
    {"DELETE", "/v1/machines/{name}", Scope::admin, with_services<forget_machine>, Pace::write},
    {"GET", "/v1/openapi.json", Scope::read, with_services<get_openapi>},
    {"GET", "/v1/schemas/{name}", Scope::read, with_services<get_schema>},
    {"POST", "/v1/models", Scope::submit, with_services<add_models>, Pace::slow,
     with_services<expect_models>},
    {"GET", "/v1/models", Scope::read, with_services<list_models>, Pace::query},
    {"GET", "/v1/models/{id}", Scope::read, with_services<get_model>, Pace::slow},
    {"DELETE", "/v1/models/{id}", Scope::admin, with_services<delete_model>, Pace::slow},
    {"GET", "/v1/models/{id}/archive", Scope::read, with_services<get_archive>, Pace::slow},
    {"GET", "/v1/models/{id}/fallback", Scope::read, with_services<get_fallback>, Pace::slow},
    {"GET", "/v1/models/{id}/check", Scope::read, with_services<get_check>, Pace::slow},
    {"GET", "/v1/models/{id}/diff", Scope::read, with_services<get_diff>, Pace::slow},
    {"GET", "/v1/blobs", Scope::read, with_services<find_like_blob>, Pace::slow},
    {"POST", "/v1/blobs", Scope::submit, with_services<add_blob>, Pace::slow, with_services<expect_upload>},
    {"GET", "/v1/blobs/{digest}", Scope::read, with_services<get_blob>, Pace::slow},
    {"PUT", "/v1/blobs/{digest}", Scope::submit, with_services<put_blob>, Pace::slow,
     with_services<expect_blob>},
    {"POST", "/v1/jobs", Scope::submit, with_services<submit_job>, Pace::slow},
    {"GET", "/v1/jobs", Scope::read, with_services<list_jobs>, Pace::query},
    {"GET", "/v1/jobs/{id}", Scope::read, with_services<get_job>},
    {"DELETE", "/v1/jobs/{id}", Scope::admin, with_services<delete_job>, Pace::write},
    {"POST", "/v1/jobs/{id}/cancel", Scope::submit, with_services<cancel_job>, Pace::write},
    {"GET", "/v1/jobs/{id}/events", Scope::read, with_services<follow_job>},
    {"GET", "/v1/jobs/{id}/report", Scope::read, with_services<get_report>},
    {"POST", "/v1/batches", Scope::submit, with_services<submit_batch>, Pace::slow},
    {"GET", "/v1/batches/{id}", Scope::read, with_services<get_batch>},
    {"GET", "/v1/batches/{id}/report", Scope::read, with_services<get_batch_report>},
    {"POST", "/v1/results", Scope::submit, with_services<import_results>, Pace::bulk,
     with_services<expect_import>},
    {"GET", "/v1/compare", Scope::read, with_services<compare_jobs>},
    {"GET", "/v1/history", Scope::read, with_services<get_history>, Pace::query},
    {"GET", "/v1/projects", Scope::read, with_services<get_projects>, Pace::query},
    {"GET", "/v1/projects/{name}", Scope::read, with_services<get_project>, Pace::query},
    {"GET", "/v1/changes", Scope::read, with_services<list_changes>, Pace::query},
    {"POST", "/v1/changes/{id}/mark", Scope::submit, with_services<put_mark>, Pace::slow},
    {"GET", "/v1/queue", Scope::read, with_services<get_queue>},
    {"POST", "/v1/queue/pause", Scope::admin, with_services<pause_queue>, Pace::write},
    {"POST", "/v1/queue/resume", Scope::admin, with_services<resume_queue>, Pace::write},
    {"POST", "/v1/queue/drain", Scope::admin, with_services<drain_queue>, Pace::write},
    {"GET", "/v1/session", Scope::read, with_services<get_session>},
    {"POST", "/v1/tokens", Scope::admin, with_services<create_token>, Pace::write},
    {"GET", "/v1/tokens", Scope::admin, with_services<list_tokens>},
    {"DELETE", "/v1/tokens/{name}", Scope::admin, with_services<revoke_token>, Pace::write},
    {"POST", "/v1/tokens/{name}/confirm", Scope::admin, with_services<confirm_token>, Pace::write},
    {"POST", "/v1/clean-up", Scope::admin, with_services<clean_up>, Pace::slow},
    {"POST", "/v1/backups", Scope::admin, with_services<prepare_backup>, Pace::slow},
    {"GET", "/v1/backups/{digest}", Scope::admin, with_services<get_database_copy>, Pace::slow},
    {"DELETE", "/v1/backups/{digest}", Scope::admin, with_services<delete_database_copy>, Pace::slow},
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
  call.caller = identify(call.request, service<TokenStore&>(services));
  trace.caller = call.caller.name.value_or("");
  require_scope(call.caller, *route.scope);
}

Handling handle_with(const Route& route, const std::shared_ptr<Call>& call, const Services& services) {
  const Request& request = call->request;
  call->query_json = service<const RequestRules&>(services).check_query(parse_query(request.query),
                                                                        route.method, route.path);
  service<const RequestRules&>(services).check_headers({request.headers.begin(), request.headers.end()},
                                                       route.method, route.path);
  const auto receive = [call, &services](std::string_view bytes) {
    if (call->upload) {
      service<RightOfWay&>(services).give_way_after(call->received_bytes += std::ssize(bytes));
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
            call->lease_hold = service<Leases&>(services).hold();
            const boost::scope::scope_exit release([&] { call->lease_hold.reset(); });
            return with_spooled_body(route.handle(*call, services),
                                     service<const DataDirectory&>(services).scratch());
          }};
}

Handling begin(Request request, RequestTrace& trace, const Services& services) {
  service<const HostCheck&>(services).require_own(request);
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

Application make_api(const Services& services) {
  const auto refuse = [&services](const std::exception& exception, const RequestTrace& trace) {
    Response response = problem_response(exception, trace.id);
    if (response.status == Status::insufficient_storage) service<Janitor&>(services).hurry();
    return response;
  };
  const auto note_answer = [&services](const RequestTrace& trace, const Response& response, double seconds) {
    record_answer(trace, response, seconds, service<Metrics&>(services));
  };
  return {.begin = [&services](Request request,
                               RequestTrace& trace) { return begin(std::move(request), trace, services); },
          .begin_heavy_work = [&services] { return service<RightOfWay&>(services).occupy(); },
          .refuse = refuse,
          .note_answer = note_answer};
}

std::vector<RouteAccess> list_routes() {
  std::vector<RouteAccess> list;
  list.reserve(routes.size());
  for (const Route& route : routes) {
    list.push_back({.method = route.method, .path = route.path, .scope = route.scope});
  }
  return list;
}

}  // namespace aneprof
