#include "server/api/requests/waiting.hpp"
#include "server/api/routes/handlers.hpp"

namespace aneprof {

Reply submit_batch(const Call& call, Services& services) {
  const PreferredWait wait(call);
  auto request = from_json_text<BatchRequest>(services.rules.check_body(call.body, "batch-request.json"));
  call.sign(request.submitter);
  const std::string id =
      services.queue.submit_batch(request, call.idempotency(services.rules, to_json_text(request)));
  return wait.respond_to_submission(services.jobs.unfinished_jobs_of(id), services, [id, &services] {
    const Batch batch = services.jobs.get_batch(id);
    return submission_response(batch, "/v1/batches/" + id, batch.state == BatchState::finished);
  });
}

Reply get_batch(const Call& call, Services& services) {
  const std::string& id = call.path_parameter;
  return PreferredWait(call).respond_after(services.jobs.unfinished_jobs_of(id), services, [id, &services] {
    return json_response(Status::ok, services.jobs.get_batch(id));
  });
}

Reply get_batch_report(const Call& call, Services& services) {
  const std::string& id = call.path_parameter;
  return PreferredWait(call).respond_after(services.jobs.unfinished_jobs_of(id), services,
                                           [id, format = call.query<ReportQuery>().format, &services] {
                                             return report_response(format, services.jobs.get_batch(id));
                                           });
}

}  // namespace aneprof
