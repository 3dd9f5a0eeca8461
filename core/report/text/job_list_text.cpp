#include "core/report/text/job_list_text.hpp"

#include <fmt/format.h>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"

namespace aneprof {
namespace {

std::string outcome_text(const Job& job) {
  if (job.waiting_for) return *job.waiting_for;
  if (job.queue_position)
    return fmt::format("place {} in the queue{}", *job.queue_position, start_text(job.estimated_start));
  if (job.progress) return progress_text(*job.progress);
  if (job.error) return job.state == JobState::canceled ? "" : job.error->code;
  if (!job.result) return "";
  for (const Measurement& measurement : job.result->measurements) {
    if (!measurement.predict) continue;
    return fmt::format("{} ({}, {})", milliseconds_text(measurement.predict->median_ms),
                       measurement.test_double ? "test double" : measurement.engine,
                       name_of(measurement.compute_units));
  }
  return "";
}

}  // namespace

std::string job_list_text(const std::vector<Job>& jobs) {
  if (jobs.empty()) return "No jobs.\n";
  Table table(std::vector(5, Align::left));
  table.add({"Job", "Submitted", "State", "Model", "Result"});
  for (const Job& job : jobs) {
    table.add({job.id, time_text(job.created_at), name_of(job.state), job.model.name, outcome_text(job)});
  }
  return table.text();
}

std::string start_text(const std::optional<Timestamp>& estimate) {
  return estimate ? fmt::format(", to start at about {:.5} UTC",
                                estimate->text().substr(estimate->text().find('T') + 1))
                  : "";
}

std::string progress_text(const Progress& progress) {
  const std::string which = progress.launch_count > 1
                                ? fmt::format(" {} of {}", progress.launch_number, progress.launch_count)
                                : "";
  return fmt::format("{}, {} launch{}: {}", name_of(progress.compute_units), progress.launch, which,
                     progress.stage);
}

}  // namespace aneprof
