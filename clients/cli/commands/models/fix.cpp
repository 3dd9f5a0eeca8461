#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include <span>

#include "clients/cli/client/accuracy_sources.hpp"
#include "clients/cli/client/fixed_output.hpp"
#include "clients/cli/client/job_batch.hpp"
#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/flag_helpers.hpp"
#include "clients/cli/flags/input_arguments.hpp"
#include "clients/cli/flags/job_flags.hpp"
#include "clients/cli/flags/request_flags.hpp"
#include "clients/cli/local/typed_paths.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "clients/cli/terminal/interrupt.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/documents/rewrite.hpp"
#include "core/json/json_text.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/fix_text.hpp"
#include "core/text/shell_word.hpp"

namespace aneprof {
namespace {

struct FixOptions : ClientOptions {
  std::string path;
  std::string output;
  bool force = false;
  JobRequest request{.kind = JobKind::fix};
  InputFlags input_flags;
  AccuracySources samples;
};

void add_rewrite_list(CLI::App& app, const char* flag, Omittable<std::vector<std::string>>& names,
                      const std::string& meaning) {
  add_field(app, flag, names, meaning)
      ->type_name("REWRITE")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->group("Rewrites");
}

void add_fix_flags(CLI::App& app, FixOptions& options) {
  std::vector<std::string> usual;
  std::vector<std::string> on_request;
  for (const Rewrite& rewrite : every_rewrite()) {
    (rewrite.group == RewriteGroup::on_request ? on_request : usual).push_back(rewrite.name);
  }
  JobRequest& request = options.request;
  app.add_option("path", options.path,
                 "The .mlpackage to fix, or the id of an earlier fix job, to write its result")
      ->required();
  app.add_option("-o,--output", options.output,
                 "Where to write the new .mlpackage. Nothing is written if there is nothing to fix")
      ->required();
  app.add_flag("--force", options.force, "Replace the output if it exists");
  add_choice(app, "--chip", request.chip,
             "The chip to fix the model for. By default the daemon's own chip, or else m4");
  add_rewrite_list(
      app, "--only", request.only,
      fmt::format("Try only these rewrites, separated by commas. By default: {}", fmt::join(usual, ", ")));
  add_rewrite_list(app, "--skip", request.skip, "Do not try these rewrites, separated by commas");
  add_rewrite_list(app, "--allow", request.allow,
                   fmt::format("Also try these rewrites, which lose accuracy or change the interface: {}",
                               fmt::join(on_request, ", ")));
  add_request_flags(app, request, JobKind::fix);
  add_field(app, "--min-snr", request.min_snr_db,
            "The minimum SNR of the new outputs against the original's, in dB. By default 40, or what the "
            "original reaches in float16 if that is lower")
      ->group("Rewrites");
  add_input_options(app, options.input_flags);
  app.get_option("--shape")->description(
      "The static shape to give a flexible input, such as ids=1,128. Repeat an input's name to get one "
      "function for each shape");
  app.add_option("--dataset", options.samples.dataset,
                 "A folder of real samples to verify the rewrites on. Each sample is a subfolder with a "
                 "NAME.npy for each input")
      ->type_name("DIR")
      ->group("Inputs and outputs");
  add_compute_units(
      app, request,
      "The compute units with which to time the rewrites on a Mac. By default cpu_and_neural_engine");
  add_machine_option(app, request);
  add_name_option(app, request);
}

void submit_fix(const FixOptions& options, DaemonClient& daemon, JobBatch& batch) {
  const InputArguments inputs = parse_inputs(options.input_flags.inputs, options.input_flags.texts);
  JobRequest request = options.request;
  const std::vector<std::map<std::string, Shape>> sets = parse_shape_sets(options.input_flags.shapes);
  if (!sets.empty()) request.shapes = sets.front();
  if (sets.size() > 1) request.more_shapes.emplace(sets.begin() + 1, sets.end());
  request.inputs = inputs.generated;
  for (const auto& [name, file] : inputs.files) {
    request.inputs[name].blob = upload_file(daemon, file);
  }
  const ModelDescription model = upload_one_model(daemon, options.path);
  add_accuracy_sources(request, options.samples, model, daemon);
  if (has_expected_outputs(request))
    print_notice(
        "A fix is proved against the original model, so it uses only the samples' inputs. To compare the "
        "result with their outputs, give the same --dataset to `aneprof check`.");
  for (DatasetSample& sample : request.dataset ? std::span(*request.dataset) : std::span<DatasetSample>()) {
    sample.outputs.clear();
  }
  catch_interrupts();
  batch.submit(request, {model});
}

void adopt_fix(const FixOptions& options, DaemonClient& daemon, JobBatch& batch) {
  const InputFlags& flags = options.input_flags;
  if (to_json_text(options.request) != to_json_text(FixOptions().request) || !options.samples.is_empty() ||
      !flags.shapes.empty() || !flags.inputs.empty() || !flags.texts.empty())
    throw Error(ErrorCode::invalid_request,
                "A job is written as it ran, so it takes only --output and --force.");
  Job job = daemon.get_job(options.path);
  if (job.kind != JobKind::fix)
    throw Error(ErrorCode::invalid_request, "Job {} is a {} job, and no fix.", job.id, name_of(job.kind));
  batch.adopt({std::move(job)});
}

// The daemon knows the models only by their ids, which another machine's daemon would lack.
void name_files_in_race_command(Fix& fix, const FixOptions& options) {
  if (!fix.race_command) return;
  if (std::filesystem::exists(options.path))
    boost::algorithm::replace_first(*fix.race_command, fix.before.model.id.text(), shell_word(options.path));
  boost::algorithm::replace_first(*fix.race_command, fix.after.model.id.text(), shell_word(options.output));
}

ExitStatus run_fix(const FixOptions& options) {
  const FixedOutput output(with_home_expanded(options.output), options.path, options.force);
  DaemonClient daemon = connect_to_daemon(options);
  JobBatch batch(daemon, ExitStatus::fine);
  (names_a_job(options.path) ? adopt_fix : submit_fix)(options, daemon, batch);
  batch.wait();
  if (batch.jobs().empty()) return is_interrupted() ? ExitStatus::interrupted : batch.status();
  const Job& job = batch.jobs().front();
  for (const Warning& warning : job.warnings.value_or(std::vector<Warning>())) {
    print_notice(printable("Warning: " + warning.message));
  }
  if (job.error) print_notice(printable(fmt::format("aneprof: {}: {}", job.model.name, job.error->detail)));
  if (!has_answer(job)) return batch.status();
  Fix fix = job.result.value().fix.value();
  name_files_in_race_command(fix, options);
  std::string written;
  try {
    written = output.write(daemon, fix);
  } catch (const std::exception&) {
    print_notice(fmt::format("The daemon keeps the result. To write it, run: aneprof fix {} -o OUT",
                             printable(job.id)));
    throw;
  }
  print_document(options, fix, fix_text(fix) + written);
  return batch.status();
}

}  // namespace

void add_fix_command(CommandGroup& commands) {
  commands.add(
      "fix", "Rewrite a converted model to cure what `check` finds, and verify that its outputs still match",
      run_fix, add_fix_flags);
}

}  // namespace aneprof
