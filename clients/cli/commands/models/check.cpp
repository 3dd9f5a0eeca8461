#include <fmt/ranges.h>

#include "clients/cli/client/accuracy_sources.hpp"
#include "clients/cli/client/job_batch.hpp"
#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/flag_helpers.hpp"
#include "clients/cli/flags/input_arguments.hpp"
#include "clients/cli/flags/job_flags.hpp"
#include "clients/cli/flags/request_flags.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "clients/cli/terminal/interrupt.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/json/json_text.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/check_text.hpp"

namespace aneprof {
namespace {

struct CheckOptions : ClientOptions {
  std::vector<std::string> paths;
  JobRequest request{.kind = JobKind::check};
  InputFlags input_flags;
  AccuracySources samples;
};

void add_check_flags(CLI::App& app, CheckOptions& options) {
  app.add_option("path", options.paths, "Models, or folders of them")->required();
  add_choice(app, "--chip", options.request.chip, "The chip to check for. By default m4");
  add_request_flags(app, options.request, JobKind::check);
  app.add_flag_callback(
         "--graph-only", [&options] { options.request.simulate = false; },
         "Check only the graph: do not run the model or upload its weights")
      ->excludes("--simulate");
  add_input_options(app, options.input_flags);
  app.add_option("--dataset", options.samples.dataset,
                 "A folder of real samples to run the model on. Each sample is a subfolder with a NAME.npy "
                 "for each input, and for each output that is to be compared")
      ->type_name("DIR")
      ->group("Inputs and outputs");
  add_name_option(app, options.request);
}

// A single model gives its own document, and several give a list.
void print_checks(const CheckOptions& options, const std::vector<Job>& jobs, bool is_one_model) {
  ModelCheckList list;
  std::vector<std::string> sections;
  for (const Job& job : jobs) {
    for (const Warning& warning : job.warnings.value_or(std::vector<Warning>())) {
      print_notice(printable("Warning: " + warning.message));
    }
    if (job.error) print_notice(printable(fmt::format("aneprof: {}: {}", job.model.name, job.error->detail)));
    if (job.result && job.result->check)
      sections.push_back(check_text(list.checks.emplace_back(*job.result->check)));
  }
  if (list.checks.empty()) return;
  if (!options.json) {
    print_text(fmt::to_string(fmt::join(sections, "\n")));
  } else {
    print_result((is_one_model ? to_json_text(list.checks.front()) : to_json_text(list)) + '\n');
  }
}

ExitStatus run_check(const CheckOptions& options) {
  const LocalModels found = find_models(options.paths);
  const InputArguments inputs = parse_inputs(options.input_flags.inputs, options.input_flags.texts);
  JobRequest request = options.request;
  request.shapes = parse_shapes(options.input_flags.shapes);
  request.inputs = inputs.generated;

  DaemonClient daemon = connect_to_daemon(options);
  for (const auto& [name, file] : inputs.files) {
    request.inputs[name].blob = upload_file(daemon, file);
  }
  Uploads uploads = upload_models(daemon, found, Sending::graph);
  if (request.model.name && uploads.models.size() > 1)
    throw Error(ErrorCode::invalid_request, "--name is for one model, and there are {}.",
                uploads.models.size());
  for (ModelDescription& model : uploads.models) {
    model = ready_for_check(daemon, model, request);
  }
  if (!uploads.models.empty()) add_accuracy_sources(request, options.samples, uploads.models.front(), daemon);

  JobBatch batch(daemon, uploads.status);
  catch_interrupts();
  batch.submit(request, uploads.models);
  batch.wait();
  if (batch.jobs().empty() && is_interrupted()) return ExitStatus::interrupted;
  print_checks(options, batch.jobs(), std::max(found.bundles.size(), uploads.models.size()) == 1);
  return batch.status();
}

}  // namespace

void add_check_command(CommandGroup& commands) {
  commands.add(
      "check",
      "Check whether a model will load, stay on the Neural Engine and give correct outputs. It needs no Mac",
      run_check, add_check_flags);
}

}  // namespace aneprof
