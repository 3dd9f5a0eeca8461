#include "clients/cli/job_batch.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "clients/cli/interrupt.hpp"
#include "clients/cli/status_line.hpp"
#include "core/report/job_list_text.hpp"

namespace aneprof {
namespace {

// A load can sit for minutes with nothing to report, so a clock shows that the job is alive.
std::string elapsed_text(const Progress& progress) {
  const std::int64_t seconds = (Timestamp::now().microseconds() - progress.since.microseconds()) / 1'000'000;
  return seconds < 2 ? "" : fmt::format(", {} s", seconds);
}

void show_event(const std::string& model_name, const JobEvent& event) {
  if (event.queue_position)
    show_status(fmt::format("Place {} in the queue: {}", *event.queue_position, model_name));
  if (event.progress)
    show_status(
        fmt::format("{}{} ({})", progress_text(*event.progress), elapsed_text(*event.progress), model_name));
}

}  // namespace

void JobBatch::submit(JobRequest request, const std::vector<ModelDescription>& models) {
  for (const ModelDescription& model : models) {
    if (is_interrupted()) return;
    request.model = {.id = model.id, .name = model.name};
    try {
      jobs_.push_back(daemon_.submit_job(request));
    } catch (const Error& error) {
      const bool needs_name = models.size() > 1 && !std::string_view(error.what()).starts_with(model.name);
      note(report_fault(needs_name ? Error(error.code(), "{}: {}", model.name, error.what()) : error));
    }
  }
}

void JobBatch::wait() {
  try {
    for (Job& job : jobs_) {
      wait_for(job);
      if (job.state != JobState::succeeded) note(ExitStatus::job_failed);
    }
  } catch (const Interrupted&) {
    cancel();
  } catch (const NoDaemon& fault) {
    note(report_fault(fault));
    print_notice(fmt::format("The daemon carries on when it is back. Then run: aneprof jobs {}",
                             fmt::join(std::views::transform(jobs_, &Job::id), " ")));
  }
}

void JobBatch::note(ExitStatus status) {
  status_ = std::max(status_, status);
}

void JobBatch::wait_for(Job& job) {
  while (!has_ended(job.state)) {
    daemon_.follow_job(job.id, [&](const JobEvent& latest) { show_event(job.model.name, latest); });
    job = daemon_.get_job(job.id);
  }
}

// Last first, or the next job would start as each one ends.
void JobBatch::cancel() {
  show_status("Canceling");
  for (Job& job : std::views::reverse(jobs_)) {
    job = daemon_.cancel_job(job.id);
  }
  note(ExitStatus::interrupted);
}

}  // namespace aneprof
