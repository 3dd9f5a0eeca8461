#include "server/api/requests/waiting.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {

Reply submit_batch(const Call& call, const RequestRules& rules, const JobReader& jobs, JobQueue& queue,
                   Watchers& watchers) {
  const PreferredWait wait(call);
  auto request = from_json_text<BatchRequest>(rules.check_body(call.body, "batch-request.json"));
  call.sign(request.submitter);
  const std::string id = queue.submit_batch(request, call.idempotency(rules, to_json_text(request)));
  return wait.respond_to_submission(jobs.unfinished_jobs_of(id), jobs, watchers, [id, &jobs] {
    const Batch batch = jobs.get_batch(id);
    return submission_response(batch, "/v1/batches/" + id, batch.state == BatchState::finished);
  });
}

Reply get_batch(const Call& call, const JobReader& jobs, Watchers& watchers) {
  const std::string& id = call.path_parameter;
  return PreferredWait(call).respond_after(jobs.unfinished_jobs_of(id), jobs, watchers, [id, &jobs] {
    return json_response(Status::ok, jobs.get_batch(id));
  });
}

Reply get_batch_report(const Call& call, const JobReader& jobs, Watchers& watchers) {
  const std::string& id = call.path_parameter;
  return PreferredWait(call).respond_after(jobs.unfinished_jobs_of(id), jobs, watchers,
                                           [id, format = call.query<ReportQuery>().format, &jobs] {
                                             return report_response(format, jobs.get_batch(id));
                                           });
}

}  // namespace aneprof
