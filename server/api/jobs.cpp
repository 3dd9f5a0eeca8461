#include <fmt/format.h>

#include "core/report/coreml_cli_json.hpp"
#include "core/report/text_report.hpp"
#include "server/api/handlers.hpp"
#include "server/api/prefer.hpp"
#include "server/api/responses.hpp"

namespace aneprof {
namespace {

using Wait = std::optional<std::chrono::seconds>;

// Killing a worker takes well under a second, unless it is stuck in the kernel.
constexpr std::chrono::seconds cancel_patience(30);

Wait wait_of(const Call& call) {
  return preferred_wait(call.request.header("prefer").value_or(""));
}

// Responds when the job has ended or the patience has run out, whichever is first.
Postponed once_ended(const std::string& id, std::chrono::seconds patience, Services& services,
                     std::function<Response()> respond) {
  return {.watch = [id, &services](
                       std::function<void()> wake) { return services.watchers.watch(id, std::move(wake)); },
          .patience = patience,
          .answer = [id, &services, respond = std::move(respond)](bool last_call) -> std::optional<Response> {
            if (last_call || has_ended(services.jobs.state_of(id))) return respond();
            return std::nullopt;
          }};
}

Reply as_preferred(const std::string& id, Wait wait, Services& services, std::function<Response()> respond) {
  if (!wait) return respond();
  return once_ended(id, *wait, services, [seconds = wait->count(), respond = std::move(respond)] {
    Response response = respond();
    response.headers["Preference-Applied"] = fmt::format("wait={}", seconds);
    return response;
  });
}

// The draft standard puts the key in quotes, and most clients do not.
std::optional<std::string> idempotency_key_of(const Call& call) {
  std::optional<std::string> key = call.request.header("idempotency-key");
  if (key && key->size() > 2 && key->starts_with('"') && key->ends_with('"'))
    return key->substr(1, key->size() - 2);
  return key;
}

Response submission_response(const Job& job) {
  Response response = json_response(has_ended(job.state) ? Status::ok : Status::accepted, job);
  response.headers["Location"] = "/v1/jobs/" + job.id;
  if (!has_ended(job.state)) response.headers["Retry-After"] = "1";
  return response;
}

Response coreml_cli_response(const std::string& id, const JobViewQuery& view, const Services& services) {
  Job job = services.jobs.get(id, view);
  if (!has_answer(job)) {
    throw Error(ErrorCode::no_result, "Job {} has no result to give in this format. {}", id,
                job.error ? job.error->detail : "Wait for it with `Prefer: wait`.");
  }
  if (job.kind == JobKind::fallback) job = services.jobs.get(id, {.ops = true});
  const std::string path = job.request.model.path.value_or(job.model.name);
  return typed_response(Status::ok, "application/json", coreml_cli_json(std::vector{job}, {path}));
}

}  // namespace

Reply submit_job(const Call& call, Services& services) {
  const Wait wait = wait_of(call);
  const auto request = from_json_text<JobRequest>(services.rules.check_body(call.body, "job-request.json"));
  const std::string id = services.queue.submit(request, idempotency_key_of(call));
  return as_preferred(id, wait, services, [id, view = call.query<JobViewQuery>(), &services] {
    return submission_response(services.jobs.get(id, view));
  });
}

Reply list_jobs(const Call& call, Services& services) {
  return json_response(Status::ok, services.jobs.list(call.query<JobListQuery>()));
}

Reply get_job(const Call& call, Services& services) {
  const std::string& id = call.path_parameter;
  return as_preferred(id, wait_of(call), services, [id, view = call.query<JobViewQuery>(), &services] {
    return json_response(Status::ok, services.jobs.get(id, view));
  });
}

Reply cancel_job(const Call& call, Services& services) {
  const std::string& id = call.path_parameter;
  services.queue.cancel(id);
  return once_ended(id, cancel_patience, services,
                    [id, &services] { return json_response(Status::ok, services.jobs.get(id)); });
}

Reply get_report(const Call& call, Services& services) {
  const std::string& id = call.path_parameter;
  return as_preferred(
      id, wait_of(call), services,
      [id, view = call.query<JobViewQuery>(), format = call.query<ReportQuery>().format, &services] {
        if (format == "coreml-cli") return coreml_cli_response(id, view, services);
        return typed_response(Status::ok, "text/plain; charset=utf-8",
                              text_report({services.jobs.get(id, view)}));
      });
}

}  // namespace aneprof
