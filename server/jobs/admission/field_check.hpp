#pragma once

#include <set>

#include "core/documents/job_request.hpp"

namespace aneprof {

// How a request reached the daemon, which decides what its job may leave unused.
enum class Arrival : std::uint8_t {
  alone,
  in_a_batch,
  // Its settings serve both for recording and for comparing, so each of the two leaves some unused.
  in_a_suite,
};

// Sees to it that no field of a request is ignored in silence. A kind of job refuses a field whose loss could
// mislead, and explains the others that it leaves unused.
class FieldCheck {
 public:
  // `defaults` is a request that sets nothing.
  FieldCheck(const JobRequest& request, const JobRequest& defaults, Arrival arrival)
      : request_(request), defaults_(defaults), arrival_(arrival) {}

  const JobRequest& request() const { return request_; }
  const JobRequest& defaults() const { return defaults_; }
  Arrival arrival() const { return arrival_; }

  // Each field comes with whether it was set in vain. One warning names those that were.
  void warn(std::initializer_list<std::pair<std::string, bool>> fields, std::string_view reason);
  // Also warns of each field that is set, that the schema does not give to this kind, and that nobody
  // explained.
  std::vector<Warning> finish(JobKind kind_in_the_schema) &&;

 private:
  const JobRequest& request_;
  const JobRequest& defaults_;
  Arrival arrival_;
  std::set<std::string> explained_;
  std::vector<Warning> warnings_;
};

// These serve several kinds of job.
void check_fields_without_a_base(FieldCheck& check);
void check_timing_fields(FieldCheck& check);

}  // namespace aneprof
