#include "clients/cli/client/job_batch.hpp"
#include "clients/cli/client/local_daemon.hpp"
#include "clients/cli/client/machine_choice.hpp"
#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/client/report_output.hpp"
#include "clients/cli/client/saved_outputs.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/input_arguments.hpp"
#include "clients/cli/suite/commit_time.hpp"
#include "clients/cli/terminal/interrupt.hpp"
#include "clients/cli/terminal/status_line.hpp"

namespace aneprof {
namespace {

void require_one_model_for_a_benchmark(const Invocation& invocation, std::size_t model_count) {
  if (invocation.request.model.name && model_count > 1)
    throw Error(ErrorCode::invalid_request, "--name is for one model, and there are {}.", model_count);
  if (!invocation.request.context.benchmark || model_count <= 1) return;
  throw Error(ErrorCode::invalid_request,
              "--benchmark would put {} models into one history. Leave it out, or profile one model.",
              model_count);
}

}  // namespace

ExitStatus run_profile(const Invocation& invocation) {
  const LocalModels found = scan_for_models(invocation.paths);
  require_one_model_for_a_benchmark(invocation, found.bundles.size());
  const InputArguments inputs = parse_inputs(invocation.inputs, invocation.texts);
  JobRequest request = invocation.request;
  request.shapes = parse_shapes(invocation.shapes);
  request.inputs = inputs.generated;
  add_commit_time(request.context);
  request.save_outputs = invocation.outputs_directory.has_value();
  if (invocation.outputs_directory) make_outputs_directory(*invocation.outputs_directory);

  // Everything is sent before the first job is queued, so that no upload disturbs a measurement.
  DaemonClient daemon = connect_to_daemon(invocation);
  const std::vector<Omittable<MachineChoice>> choices = machine_choices(invocation, daemon);
  for (const auto& [name, file] : inputs.files) {
    request.inputs[name].blob = upload_file(daemon, file);
  }
  const Uploads uploads = upload_models(daemon, found);
  require_one_model_for_a_benchmark(invocation, uploads.models.size());

  JobBatch batch(daemon, uploads.status, invocation.debug);
  if (!invocation.no_wait) catch_interrupts();
  for (const Omittable<MachineChoice>& choice : choices) {
    request.on = choice;
    if (invocation.all_shapes) {
      for (const ModelDescription& model : uploads.models) {
        batch.submit_each_shape(request, model);
      }
    } else {
      batch.submit(request, uploads.models);
    }
  }
  if (!invocation.no_wait) batch.wait();
  if (batch.jobs().empty()) return is_interrupted() ? ExitStatus::interrupted : batch.status();

  put_out_reports(invocation, batch_of(batch.jobs()), daemon);
  if (invocation.outputs_directory) {
    save_outputs(daemon, batch.jobs(), *invocation.outputs_directory,
                 {.per_model = std::max(found.bundles.size(), uploads.models.size()) > 1,
                  .per_shape = invocation.all_shapes,
                  .per_chip = invocation.on_each_chip});
  }
  return batch.status();
}

}  // namespace aneprof
