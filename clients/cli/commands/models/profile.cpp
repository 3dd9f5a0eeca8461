#include "clients/cli/client/job_batch.hpp"
#include "clients/cli/client/machine_choice.hpp"
#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/client/report_output.hpp"
#include "clients/cli/client/saved_outputs.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/input_arguments.hpp"
#include "clients/cli/flags/job_flags.hpp"
#include "clients/cli/flags/request_flags.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "clients/cli/suite/commit_time.hpp"
#include "clients/cli/terminal/interrupt.hpp"
#include "core/gates/batch_verdict.hpp"

namespace aneprof {
namespace {

struct ProfileOptions : ReportOptions {
  std::vector<std::string> paths;
  JobRequest request;
  InputFlags input_flags;
  AccuracySources accuracy_sources;
  std::optional<std::string> outputs_directory;
  bool all_shapes = false;
  bool on_each_chip = false;
  bool no_wait = false;
  bool debug = false;
};

void add_profile_flags(CLI::App& app, ProfileOptions& options) {
  JobRequest& request = options.request;
  app.add_option("path", options.paths, "Models, or folders of them")->required();
  add_drop_in_flags(app, request, options.debug);
  add_request_flags(app, request, JobKind::profile);
  app.add_flag("--no-wait", options.no_wait,
               "Print the queued jobs and exit, without waiting for their results");
  add_report_options(app, options);
  add_engine_options(app, request.engine_options);
  add_input_options(app, options.input_flags);
  add_accuracy_options(app, options.accuracy_sources);
  app.option_defaults()->group("Inputs and outputs");
  app.add_flag("--all-shapes", options.all_shapes, "Measure each enumerated shape, in a job of its own")
      ->excludes("--shape");
  app.add_option("--save-outputs", options.outputs_directory, "Write each output to DIR/<name>.npy")
      ->type_name("DIR")
      ->excludes("--no-wait");
  add_machine_option(app, request, &options.on_each_chip);
  add_context_options(app, request.context);
  add_benchmark_option(app, request.context);
  add_name_option(app, request);
}

void require_one_model_for_a_benchmark(const ProfileOptions& options, std::size_t model_count) {
  if (options.request.model.name && model_count > 1)
    throw Error(ErrorCode::invalid_request, "--name is for one model, and there are {}.", model_count);
  if (!options.request.context.benchmark || model_count <= 1) return;
  throw Error(ErrorCode::invalid_request,
              "--benchmark would put {} models into one history. Leave it out, or profile one model.",
              model_count);
}

ExitStatus run_profile(const ProfileOptions& options) {
  const LocalModels found = find_models(options.paths);
  require_one_model_for_a_benchmark(options, found.bundles.size());
  const InputArguments inputs = parse_inputs(options.input_flags.inputs, options.input_flags.texts);
  JobRequest request = options.request;
  request.shapes = parse_shapes(options.input_flags.shapes);
  request.inputs = inputs.generated;
  add_commit_time(request.context);
  request.save_outputs = options.outputs_directory.has_value();
  if (options.outputs_directory) make_outputs_directory(*options.outputs_directory);

  // Everything is sent before the first job is queued, so that no upload disturbs a measurement.
  DaemonClient daemon = connect_to_daemon(options);
  const std::vector<Omittable<MachineChoice>> choices =
      machine_choices(options.request, options.on_each_chip, daemon);
  for (const auto& [name, file] : inputs.files) {
    request.inputs[name].blob = upload_file(daemon, file);
  }
  const Uploads uploads = upload_models(daemon, found);
  require_one_model_for_a_benchmark(options, uploads.models.size());

  if (!uploads.models.empty())
    add_accuracy_sources(request, options.accuracy_sources, uploads.models.front(), daemon);
  JobBatch batch(daemon, uploads.status, options.debug);
  if (!options.no_wait) catch_interrupts();
  for (const Omittable<MachineChoice>& choice : choices) {
    request.on = choice;
    if (options.all_shapes) {
      for (const ModelDescription& model : uploads.models) {
        batch.submit_each_shape(request, model);
      }
    } else {
      batch.submit(request, uploads.models);
    }
  }
  if (!options.no_wait) batch.wait();
  if (batch.jobs().empty()) return is_interrupted() ? ExitStatus::interrupted : batch.status();

  put_out_reports(options, batch_of(batch.jobs()), daemon);
  if (options.outputs_directory) {
    save_outputs(daemon, batch.jobs(), *options.outputs_directory,
                 {.per_model = std::max(found.bundles.size(), uploads.models.size()) > 1,
                  .per_shape = options.all_shapes,
                  .per_chip = options.on_each_chip});
  }
  return batch.status();
}

}  // namespace

void add_profile_command(CommandGroup& commands) {
  commands.add("profile", "Measure compile and predict time. Ctrl-C cancels", run_profile, add_profile_flags);
}

}  // namespace aneprof
