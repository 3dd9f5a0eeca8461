#include "clients/cli/client/job_batch.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "clients/cli/terminal/interrupt.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/gates/job_gates.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/job_list_text.hpp"

namespace aneprof {
namespace {

std::int64_t seconds_in(const Progress& progress) {
  return (Timestamp::now().microseconds() - progress.since.microseconds()) / 1'000'000;
}

bool waits_for_quiet(const JobEvent& event) {
  constexpr std::int64_t longest_look_s = 3;
  return event.progress && event.progress->stage == "cooldown" &&
         seconds_in(*event.progress) > longest_look_s;
}

// A load can sit for minutes with nothing to report, so a clock shows that the job is alive.
std::string elapsed_text(const Progress& progress) {
  const std::int64_t seconds = seconds_in(progress);
  return seconds < 2 ? "" : fmt::format(", {} s", seconds);
}

void show_event(const std::string& model_name, const JobEvent& event) {
  if (event.queue_position)
    show_status(fmt::format("Place {} in the queue{}: {}", *event.queue_position,
                            start_text(event.estimated_start), model_name));
  if (event.progress)
    show_status(
        fmt::format("{}{} ({})", progress_text(*event.progress), elapsed_text(*event.progress), model_name));
}

}  // namespace

void JobBatch::submit(JobRequest request, const std::vector<ModelDescription>& models) {
  const Omittable<std::string> given_name = request.model.name;
  for (const ModelDescription& model : models) {
    if (is_interrupted()) {
      note(ExitStatus::interrupted);
      return;
    }
    if (request.supersede && !jobs_.empty()) request.same_push = true;
    request.model = {.id = model.id, .name = given_name.value_or(model.name)};
    try {
      jobs_.push_back(daemon_.submit_job(request));
    } catch (const Error& error) {
      const bool needs_name = models.size() > 1 && !std::string_view(error.what()).starts_with(model.name);
      note(report_fault(needs_name ? Error(error.code(), "{}: {}", model.name, error.what()) : error));
    }
  }
}

// Only the input with the most enumerated shapes is set. The daemon picks matching shapes for the others.
void JobBatch::submit_each_shape(JobRequest request, const ModelDescription& model) {
  const std::vector<Feature> inputs = signature_of(model, request.function).inputs;
  const auto shape_count = [](const Feature& input) {
    return input.enumerated_shapes ? input.enumerated_shapes->size() : 0;
  };
  const auto leader = std::ranges::max_element(inputs, {}, shape_count);
  if (leader == inputs.end() || shape_count(*leader) == 0) {
    print_notice(fmt::format("{:?} has no enumerated shapes, so its default is measured.", model.name));
    submit(request, {model});
    return;
  }
  for (const Shape& shape : *leader->enumerated_shapes) {
    request.shapes[leader->name] = shape;
    submit(request, {model});
  }
}

void JobBatch::wait() {
  try {
    for (Job& job : jobs_) {
      wait_for(job);
      if (job.error && job.error->is(ErrorCode::missing_blob) && !are_adopted_ &&
          daemon_.send_again(job.request)) {
        print_notice(
            printable(fmt::format("A stored file of {} was damaged, so it was sent again.", job.model.name)));
        wait_for(job = daemon_.submit_job(job.request));
      }
      note(has_failed(job) ? ExitStatus::job_failed : status_of_gates(gates_of(job)));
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
  status_ = worse_of(status_, status);
}

void JobBatch::wait_for(Job& job) {
  std::string logged = fmt::format("Job {} is for {:?}", job.id, job.model.name);
  if (logs_stages_) print_notice(logged);
  bool told_of_cooldown = false;
  std::string told_of_wait;
  while (!has_ended(job.state)) {
    daemon_.follow_job(job.id, [&](const JobEvent& latest) {
      if (latest.waiting_for && *latest.waiting_for != told_of_wait)
        print_notice(printable(fmt::format("Job {} waits. {}", job.id, told_of_wait = *latest.waiting_for)));
      if (logs_stages_ && latest.progress && progress_text(*latest.progress) != logged)
        print_notice(logged = progress_text(*latest.progress));
      if (waits_for_quiet(latest) && !std::exchange(told_of_cooldown, true))
        print_notice(printable(
            fmt::format("The machine is busy or hot, so {} waits for up to {:g} s before it is timed. To "
                        "skip that, give --cooldown-s 0, or `cooldown_s = 0` in a suite file.",
                        job.model.name, job.request.cooldown_s.value_or(0))));
      show_event(job.model.name, latest);
    });
    job = daemon_.get_job(job.id);
  }
}

// Cancels the last job first. Otherwise each cancellation would let the next job start.
void JobBatch::cancel() {
  show_status("Canceling");
  for (Job& job : std::views::reverse(jobs_)) {
    job = daemon_.cancel_job(job.id);
  }
  note(ExitStatus::interrupted);
}

}  // namespace aneprof
