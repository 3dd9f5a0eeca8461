#pragma once

#include <set>

#include "core/documents/job_request.hpp"

namespace aneprof {

// Says how a request reached the daemon, which decides the fields that its job may leave unused.
enum class Arrival : std::uint8_t {
  alone,
  in_a_batch,
  // A suite's settings serve both recording and comparing, so each of the two leaves some settings unused.
  in_a_suite,
};

// Ensures that no field of a request is silently ignored. Each kind of job refuses a field if ignoring it
// could mislead, and warns of the other fields that it leaves unused.
class FieldCheck {
 public:
  // `defaults` is a request that sets nothing.
  FieldCheck(const JobRequest& request, const JobRequest& defaults, Arrival arrival)
      : request_(request), defaults_(defaults), arrival_(arrival) {}

  const JobRequest& request() const { return request_; }
  const JobRequest& defaults() const { return defaults_; }
  Arrival arrival() const { return arrival_; }

  // Each name is paired with whether that field was set but is unused. One warning names all such fields.
  void warn(std::initializer_list<std::pair<std::string, bool>> fields, std::string_view reason);
  // Returns the warnings. It adds one for each field that is set, that the schema does not give to this kind
  // of job, and that warn() has not covered.
  std::vector<Warning> finish(JobKind kind_in_the_schema) &&;

 private:
  const JobRequest& request_;
  const JobRequest& defaults_;
  Arrival arrival_;
  std::set<std::string> explained_;
  std::vector<Warning> warnings_;
};

// Several kinds of job share these checks.
void check_fields_without_a_base(FieldCheck& check);
void check_timing_fields(FieldCheck& check);

}  // namespace aneprof
