#include "core/gates/batch_verdict.hpp"
#include "core/report/export/coreml_cli_json.hpp"
#include "server/api/requests/responses.hpp"
#include "server/api/requests/waiting.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {
namespace {

// Killing a worker takes well under a second, unless it is stuck in the kernel.
constexpr std::chrono::seconds cancel_timeout(30);

Response coreml_cli_response(const std::string& id, const JobViewQuery& view, const JobReader& jobs) {
  Job job = jobs.get(id, view);
  if (!has_answer(job)) {
    throw Error(ErrorCode::no_result, "Job {} has no result to give in this format. {}", id,
                job.error ? job.error->detail : "Wait for it with `Prefer: wait`.");
  }
  if (job.kind == JobKind::fallback) job = jobs.get(id, {.ops = true});
  const std::string path = job.request.model.path.value_or(job.model.name);
  return typed_response(Status::ok, "application/json", coreml_cli_json(std::vector{job}, {path}));
}

}  // namespace

Reply submit_job(const Call& call, const RequestRules& rules, const JobReader& jobs, JobQueue& queue,
                 Watchers& watchers) {
  const PreferredWait wait(call);
  auto request = from_json_text<JobRequest>(rules.check_body(call.body, "job-request.json"));
  call.sign(request.submitter);
  const std::string id = queue.submit(request, call.idempotency(rules, to_json_text(request)));
  return wait.respond_to_submission({id}, jobs, watchers, [id, view = call.query<JobViewQuery>(), &jobs] {
    const Job job = jobs.get(id, view);
    return submission_response(job, "/v1/jobs/" + id, has_ended(job.state));
  });
}

Reply list_jobs(const Call& call, const JobReader& jobs) {
  return json_response(Status::ok, jobs.list(call.query<JobListQuery>()));
}

Reply get_job(const Call& call, const JobReader& jobs, Watchers& watchers) {
  const std::string& id = call.path_parameter;
  return PreferredWait(call).respond_after({id}, jobs, watchers,
                                           [id, view = call.query<JobViewQuery>(), &jobs] {
                                             return json_response(Status::ok, jobs.get(id, view));
                                           });
}

Reply cancel_job(const Call& call, const JobReader& jobs, JobQueue& queue, Watchers& watchers) {
  const std::string& id = call.path_parameter;
  if (call.caller.scope != Scope::admin &&
      jobs.get(id, {.ops = false, .samples = false}).submitter != call.caller.name) {
    throw Error(ErrorCode::forbidden,
                "Job {} is another submitter's. Only that token or an admin's can cancel it.", id);
  }
  queue.cancel(id);
  return once_ended({id}, cancel_timeout, jobs, watchers,
                    [id, &jobs] { return json_response(Status::ok, jobs.get(id)); });
}

Reply delete_job(const Call& call, Janitor& janitor) {
  janitor.delete_job(call.path_parameter);
  return Response{.status = Status::no_content};
}

Reply get_report(const Call& call, const JobReader& jobs, Watchers& watchers) {
  const std::string& id = call.path_parameter;
  return PreferredWait(call).respond_after(
      {id}, jobs, watchers,
      [id, view = call.query<JobViewQuery>(), format = call.query<ReportQuery>().format, &jobs] {
        if (format == "coreml-cli") return coreml_cli_response(id, view, jobs);
        return report_response(format, batch_of({jobs.get(id, view)}));
      });
}

}  // namespace aneprof
