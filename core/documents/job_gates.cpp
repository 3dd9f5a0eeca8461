#include "core/documents/job_gates.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace aneprof {
namespace {

std::string why_accuracy_is_unknown(const Measurement& measurement) {
  if (measurement.error) return measurement.error->detail;
  const auto warning =
      std::ranges::find(measurement.warnings, name_of(WarningCode::accuracy_failed), &Warning::code);
  return warning == measurement.warnings.end() ? "Its outputs were not read." : warning->message;
}

}  // namespace

bool has_failed(const Job& job) {
  if (job.state != JobState::succeeded) return has_ended(job.state);
  return job.kind == JobKind::compare &&
         std::ranges::count(job.result.value().measurements, MeasurementStatus::failed,
                            &Measurement::status) > 0;
}

Gate accuracy_gate_of(const JobRequest& request, const std::vector<Measurement>& measurements) {
  const double least = request.min_snr_db.value();
  Gate gate{.name = accuracy_gate,
            .status = GateStatus::passed,
            .detail = fmt::format("Every output reaches {:g} dB.", least)};
  for (const Measurement& measurement : measurements) {
    const std::string setting = name_of(measurement.compute_units);
    if (measurement.accuracy && measurement.accuracy->passed == false) {
      return {.name = accuracy_gate,
              .status = GateStatus::failed,
              .detail = fmt::format("With {}, not every output reaches {:g} dB.", setting, least)};
    }
    // A setting that was skipped, and that the request did not ask for, does not make the gate unchecked.
    if (measurement.accuracy || (measurement.status == MeasurementStatus::skipped && !request.compute_units))
      continue;
    gate.status = GateStatus::unchecked;
    gate.detail =
        fmt::format("It was not checked with {}. {}", setting, why_accuracy_is_unknown(measurement));
  }
  return gate;
}

std::vector<Gate> gates_of(const Job& job) {
  if (job.state != JobState::succeeded || !job.result) return {};
  if (job.result->comparison) return job.result->comparison->gates;
  if (!job.request.min_snr_db) return {};
  std::vector gates = {accuracy_gate_of(job.request, job.result->measurements)};
  accept_gates(gates, job.request.accept, job.request.accepted_by);
  return gates;
}

}  // namespace aneprof
