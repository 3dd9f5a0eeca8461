#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "clients/cli/commands.hpp"
#include "clients/cli/input_arguments.hpp"
#include "clients/cli/interrupt.hpp"
#include "clients/cli/local_daemon.hpp"
#include "clients/cli/model_upload.hpp"
#include "clients/cli/saved_outputs.hpp"
#include "clients/cli/status_line.hpp"
#include "core/documents/json_text.hpp"
#include "core/report/job_list_text.hpp"
#include "core/report/text_report.hpp"

namespace aneprof {
namespace {

void show_event(const std::string& model_name, const JobEvent& event) {
  if (event.queue_position)
    show_status(fmt::format("Place {} in the queue: {}", *event.queue_position, model_name));
  if (event.progress) show_status(fmt::format("{} ({})", progress_text(*event.progress), model_name));
}

// The jobs of one `aneprof profile`.
class Batch {
 public:
  Batch(DaemonClient& daemon, ExitStatus status) : daemon_(daemon), status_(status) {}

  const std::vector<Job>& jobs() const { return jobs_; }
  ExitStatus status() const { return status_; }

  void submit(JobRequest request, const std::vector<ModelDescription>& models) {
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

  void wait() {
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

 private:
  void note(ExitStatus status) { status_ = std::max(status_, status); }

  void wait_for(Job& job) {
    while (!has_ended(job.state)) {
      daemon_.follow_job(job.id, [&](const JobEvent& event) { show_event(job.model.name, event); });
      job = daemon_.get_job(job.id);
    }
  }

  // Last first, or the next job would start as each one ends.
  void cancel() {
    show_status("Canceling");
    for (Job& job : std::views::reverse(jobs_)) {
      job = daemon_.cancel_job(job.id);
    }
    note(ExitStatus::interrupted);
  }

  DaemonClient& daemon_;
  ExitStatus status_;
  std::vector<Job> jobs_;
};

void require_one_model_for_a_benchmark(const Invocation& invocation, const LocalModels& found) {
  if (!invocation.request.context.benchmark || found.bundles.size() == 1) return;
  throw Error(ErrorCode::invalid_request,
              "--benchmark would put {} models into one history. Leave it out, or profile one model.",
              found.bundles.size());
}

}  // namespace

ExitStatus run_profile(const Invocation& invocation) {
  const LocalModels found = scan_for_models(invocation.paths);
  require_one_model_for_a_benchmark(invocation, found);
  const InputArguments inputs = parse_inputs(invocation.inputs);
  JobRequest request = invocation.request;
  request.shapes = parse_shapes(invocation.shapes);
  request.inputs = inputs.generated;
  request.save_outputs = invocation.outputs_directory.has_value();
  if (invocation.outputs_directory) make_outputs_directory(*invocation.outputs_directory);

  // Everything is sent before the first job is queued, so that no upload disturbs a measurement.
  DaemonClient daemon = connect_to_daemon(invocation.url);
  for (const auto& [name, file] : inputs.files) {
    request.inputs[name].blob = upload_file(daemon, file);
  }
  const Uploads uploads = upload_models(daemon, found);

  Batch batch(daemon, uploads.status);
  if (!invocation.no_wait) catch_interrupts();
  batch.submit(request, uploads.models);
  if (!invocation.no_wait) batch.wait();
  if (batch.jobs().empty()) return is_interrupted() ? ExitStatus::interrupted : batch.status();

  print_result(invocation.json ? to_json_text(JobList{.jobs = batch.jobs()}) + '\n'
                               : text_report(batch.jobs()));
  if (invocation.outputs_directory) {
    save_outputs(daemon, batch.jobs(), *invocation.outputs_directory, found.bundles.size() > 1);
  }
  return batch.status();
}

}  // namespace aneprof
