#include <algorithm>
#include <filesystem>
#include <map>

#include "clients/cli/client/job_batch.hpp"
#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/job_flags.hpp"
#include "clients/cli/flags/request_flags.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "clients/cli/terminal/interrupt.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/report/export/coreml_cli_json.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/text_report.hpp"

namespace aneprof {
namespace {

struct CoremlCliOptions : ClientOptions {
  std::vector<std::string> paths;
  JobRequest request;
  bool debug = false;
};

void add_coreml_cli_flags(CLI::App& app, CoremlCliOptions& options) {
  app.add_option("path", options.paths, "A model, or a folder of .mlmodelc and .mlpackage")
      ->required()
      ->expected(1);
  add_drop_in_flags(app, options.request, options.debug);
  add_request_flags(app, options.request, {"iterations", "ops", "detailed", "plan_timeout_s"});
}

namespace fs = std::filesystem;

// Searches as coreml-cli does: one level down, in order of name, preferring a compiled model to a package.
std::vector<std::string> discover_models(const fs::path& given) {
  const fs::path path = given.has_filename() ? given : given.parent_path();
  if (!fs::is_directory(path) || format_of_name(path.filename())) return {path};
  std::map<std::string, fs::path> by_stem;
  for (const fs::directory_entry& item : fs::directory_iterator(path)) {
    const fs::path& entry = item.path();
    const std::optional<ModelFormat> format =
        is_finder_litter(entry.filename().native()) ? std::nullopt : format_of_name(entry.filename());
    if (format == ModelFormat::mlmodelc) by_stem[entry.stem()] = entry;
    if (format == ModelFormat::mlpackage) by_stem.emplace(entry.stem(), entry);
  }
  if (by_stem.empty())
    throw Error(ErrorCode::invalid_model, "{:?} has no .mlmodelc or .mlpackage directly in it.",
                path.string());
  std::vector<std::string> paths;
  paths.reserve(by_stem.size());
  for (const auto& [stem, model] : by_stem) {
    paths.push_back(model);
  }
  return paths;
}

JobRequest request_of(const CoremlCliOptions& options) {
  constexpr int usual_iterations = 10;
  constexpr double usual_plan_timeout_s = 120;
  JobRequest request = options.request;
  request.plan_timeout_s = request.plan_timeout_s.value_or(usual_plan_timeout_s);
  if (request.kind == JobKind::fallback) {
    request.ops = request.ops || options.json;
  } else {
    request.iterations = request.iterations.value_or(usual_iterations);
    request.compute_units = request.compute_units.value_or(
        std::vector(core_ml_compute_units.begin(), core_ml_compute_units.end()));
  }
  return request;
}

// Scripts that were written for coreml-cli read a setting's failure from the output, and expect the status 0.
ExitStatus status_of(const JobBatch& batch) {
  const std::vector<Job>& jobs = batch.jobs();
  const bool all_succeeded =
      !jobs.empty() && std::ranges::count(jobs, JobState::succeeded, &Job::state) == std::ssize(jobs);
  return all_succeeded && batch.status() == ExitStatus::job_failed ? ExitStatus::fine : batch.status();
}

ExitStatus run_coreml_cli(const CoremlCliOptions& options) {
  std::vector<std::pair<std::string, LocalModels>> found;
  for (const std::string& path : discover_models(options.paths.at(0))) {
    found.emplace_back(path, find_models({path}));
  }
  DaemonClient daemon = connect_to_daemon(options);
  std::vector<std::pair<std::string, Uploads>> uploaded;
  ExitStatus status = ExitStatus::fine;
  for (const auto& [path, models] : found) {
    status = std::max(status, uploaded.emplace_back(path, upload_models(daemon, models)).second.status);
  }

  const JobRequest request = request_of(options);
  JobBatch batch(daemon, status, options.debug);
  std::vector<std::string> path_of_job;
  catch_interrupts();
  for (const auto& [path, uploads] : uploaded) {
    batch.submit(request, uploads.models);
    path_of_job.resize(batch.jobs().size(), path);
  }
  batch.wait();
  if (!options.json) {
    print_text(text_report(batch.jobs()));
    return status_of(batch);
  }

  std::vector<Job> answered;
  std::vector<std::string> paths;
  for (std::size_t index = 0; index < batch.jobs().size(); ++index) {
    const Job& job = batch.jobs()[index];
    if (job.error) print_notice(printable(fmt::format("aneprof: {}: {}", job.model.name, job.error->detail)));
    for (const Warning& warning : job.warnings.value_or(std::vector<Warning>())) {
      print_notice(printable(fmt::format("{}: {}", job.model.name, warning.message)));
    }
    if (!has_answer(job)) continue;
    for (const std::string& note : job.result->fallback.value_or(Fallback()).notes) {
      print_notice(printable(fmt::format("{}: {}", job.model.name, note)));
    }
    answered.push_back(job);
    paths.push_back(path_of_job[index]);
  }
  if (!answered.empty()) print_result(coreml_cli_json(answered, paths));
  return status_of(batch);
}

}  // namespace

void add_coreml_cli_command(CommandGroup& commands) {
  commands.add("coreml-cli",
               "Act as a drop-in replacement for coreml-cli, with the same flags and JSON output",
               run_coreml_cli, add_coreml_cli_flags);
}

}  // namespace aneprof
