#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "server/api/requests/call.hpp"
#include "server/api/requests/responses.hpp"
#include "server/runtime/watchers.hpp"
#include "server/store/jobs/job_reader.hpp"

namespace aneprof {

using Respond = std::function<Response()>;

// Makes the request keep waiting through a database outage, until its timeout.
Postponed surviving_outages(Postponed postponed);

// Responds when the jobs have all ended or the timeout has run out, whichever is first.
Postponed once_ended(std::vector<std::string> job_ids, std::chrono::seconds timeout, const JobReader& jobs,
                     Watchers& watchers, Respond respond);

// Holds the wait that a Prefer header asks for. A malformed header is refused before anything is queued.
class PreferredWait {
 public:
  explicit PreferredWait(const Call& call);

  Reply respond_after(std::vector<std::string> job_ids, const JobReader& jobs, Watchers& watchers,
                      Respond respond) const;

  // Works like respond_after, but always runs `respond` as a separate step, so that a retry of that step does
  // not submit the jobs again.
  Reply respond_to_submission(std::vector<std::string> job_ids, const JobReader& jobs, Watchers& watchers,
                              Respond respond) const;

 private:
  std::optional<std::chrono::seconds> timeout_;
};

// Responds with 200 if the job or batch has ended, and otherwise with 202.
template <class Document>
Response submission_response(const Document& document, const std::string& location, bool has_ended) {
  Response response = json_response(has_ended ? Status::ok : Status::accepted, document);
  response.headers["Location"] = location;
  if (!has_ended) response.headers["Retry-After"] = "1";
  return response;
}

}  // namespace aneprof
