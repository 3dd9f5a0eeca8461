#include "core/gates/job_gates.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace aneprof {

bool has_failed(const Job& job) {
  if (job.state != JobState::succeeded) return has_ended(job.state);
  return (job.kind == JobKind::compare || job.kind == JobKind::profile) &&
         std::ranges::count(job.result.value().measurements, MeasurementStatus::failed,
                            &Measurement::status) > 0;
}

std::vector<Gate> gates_of(const Job& job) {
  if (job.state != JobState::succeeded || !job.result) return {};
  if (job.result->comparison) return job.result->comparison->gates;
  return job.result->gates.value_or(std::vector<Gate>());
}

}  // namespace aneprof
