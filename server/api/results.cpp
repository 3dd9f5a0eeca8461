#include "server/api/handlers.hpp"
#include "server/api/responses.hpp"
#include "server/import/import_reader.hpp"

namespace aneprof {

BodyLimit expect_import(Call& /*call*/, Services& services) {
  services.blobs.require_room(0);
  return {.bytes = services.limits.max_import_bytes, .flag = "--max-import-bytes"};
}

Reply import_results(const Call& call, Services& services) {
  auto [jobs, warnings] =
      read_import(call.body, call.query<ImportQuery>(), services.limits, services.rules.library());
  if (const std::optional<Idempotency> whole =
          idempotency_of(call.idempotency_key(), call.query_json + call.body)) {
    for (std::size_t index = 0; index < jobs.size(); ++index) {
      if (jobs[index].idempotency) continue;
      // No header can hold a line feed, so these keys are no other job's.
      jobs[index].idempotency = {.key = fmt::format("{}\n{}", whole->key, index),
                                 .request_digest = whole->request_digest};
    }
  }
  for (NewJob& job : jobs) {
    call.sign(job.request.submitter);
  }
  JobList list = services.queue.add_imported(std::move(jobs));
  if (!warnings.empty()) list.warnings = std::move(warnings);
  return json_response(Status::created, list);
}

}  // namespace aneprof
