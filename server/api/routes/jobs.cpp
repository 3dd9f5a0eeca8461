#include "core/report/export/coreml_cli_json.hpp"
#include "server/api/requests/responses.hpp"
#include "server/api/requests/waiting.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {
namespace {

// Killing a worker takes well under a second, unless it is stuck in the kernel.
constexpr std::chrono::seconds cancel_patience(30);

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
  const PreferredWait wait(call);
  auto request = from_json_text<JobRequest>(services.rules.check_body(call.body, "job-request.json"));
  call.sign(request.submitter);
  const std::string id =
      services.queue.submit(request, call.idempotency(services.rules, to_json_text(request)));
  return wait.respond_to_submission({id}, services, [id, view = call.query<JobViewQuery>(), &services] {
    const Job job = services.jobs.get(id, view);
    return submission_response(job, "/v1/jobs/" + id, has_ended(job.state));
  });
}

Reply list_jobs(const Call& call, Services& services) {
  return json_response(Status::ok, services.jobs.list(call.query<JobListQuery>()));
}

Reply get_job(const Call& call, Services& services) {
  const std::string& id = call.path_parameter;
  return PreferredWait(call).respond_after({id}, services,
                                           [id, view = call.query<JobViewQuery>(), &services] {
                                             return json_response(Status::ok, services.jobs.get(id, view));
                                           });
}

Reply cancel_job(const Call& call, Services& services) {
  const std::string& id = call.path_parameter;
  if (call.caller.scope != Scope::admin &&
      services.jobs.get(id, {.ops = false, .samples = false}).submitter != call.caller.name) {
    throw Error(ErrorCode::forbidden,
                "Job {} is another submitter's. Only that token or an admin's can cancel it.", id);
  }
  services.queue.cancel(id);
  return once_ended({id}, cancel_patience, services,
                    [id, &services] { return json_response(Status::ok, services.jobs.get(id)); });
}

Reply delete_job(const Call& call, Services& services) {
  services.janitor.delete_job(call.path_parameter);
  return Response{.status = Status::no_content};
}

Reply get_report(const Call& call, Services& services) {
  const std::string& id = call.path_parameter;
  return PreferredWait(call).respond_after(
      {id}, services,
      [id, view = call.query<JobViewQuery>(), format = call.query<ReportQuery>().format, &services] {
        if (format == "coreml-cli") return coreml_cli_response(id, view, services);
        return report_response(format, batch_of({services.jobs.get(id, view)}));
      });
}

}  // namespace aneprof
