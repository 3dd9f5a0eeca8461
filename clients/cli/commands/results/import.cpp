#include <algorithm>

#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/filter_flags.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/json/json_text.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/text_report.hpp"
#include "core/system/files.hpp"

namespace aneprof {
namespace {

struct ImportOptions : ClientOptions {
  std::vector<std::string> paths;
  QueryParameters filters;
  std::optional<std::string> model;
};

void add_import_flags(CLI::App& app, ImportOptions& options) {
  app.add_option("file", options.paths,
                 "The files to import: an Xcode .mlperf report, CSV, or JSON from aneprof, coreml-cli or "
                 "Google Benchmark. Give - for stdin")
      ->required();
  for (const char* field : {"project", "benchmark", "branch", "commit", "commit_time", "repository",
                            "machine", "os_build", "engine", "compute_units"}) {
    add_filter(app, options.filters, field,
               fmt::format("Set `{}` for every imported result, in place of the value in the file", field));
  }
  app.add_option("--model", options.model,
                 "The model that an .mlperf report describes. Its predicted placement is then scored against "
                 "the report");
  add_filter(app, options.filters, "chip",
             "The chip of the device in an .mlperf report, if the device's name does not identify it");
}

std::string import_summary(const std::string& file, const JobList& list) {
  const std::int64_t added = list.new_results.value_or(std::ssize(list.jobs));
  const std::int64_t known = std::ssize(list.jobs) - added;
  const auto failed = std::ranges::count(list.jobs, JobState::failed, &Job::state);
  return fmt::format(
      "{}: imported {}{}.{}\n", printable(file), count_text(std::ssize(list.jobs), "result", "results"),
      known == 0 ? ""
                 : fmt::format(": {} new, and {} there already", grouped_text(added),
                               count_text(known, "that was", "that were")),
      failed == 0 ? "" : fmt::format(" {} had failed and add nothing to the history.", failed));
}

std::string contents_of(const std::string& file) {
  if (!std::filesystem::is_directory(file)) return read_file(file == "-" ? "/dev/stdin" : file);
  const std::filesystem::path report = std::filesystem::path(file) / "report.json";
  if (std::filesystem::exists(report)) return read_file(report);
  throw Error(ErrorCode::invalid_path, "It is a folder, and not Xcode's .mlperf, which holds a report.json.");
}

// Each file is taken whole or not at all, and one that is refused does not stop the others.
ExitStatus run_import(const ImportOptions& options) {
  DaemonClient daemon = connect_to_daemon(options);
  ExitStatus status = ExitStatus::fine;
  JobList all;
  QueryParameters query = options.filters;
  if (options.model) query["model"] = upload_one_model(daemon, *options.model, Sending::graph).id.text();
  for (const std::string& file : options.paths) {
    try {
      JobList list = daemon.import_results(contents_of(file), query);
      for (const std::string& warning : list.warnings.value_or(std::vector<std::string>())) {
        print_notice(printable(fmt::format("aneprof: {}: {}", file, warning)));
      }
      if (!options.json) print_result(import_summary(file, list));
      for (const Job& job : list.jobs) {
        if (!options.json && job.result && job.result->imported && job.result->imported->prediction)
          print_text(score_text(*job.result->imported->prediction) + '\n');
      }
      all.new_results = all.new_results.value_or(0) + list.new_results.value_or(0);
      std::ranges::move(list.jobs, std::back_inserter(all.jobs));
    } catch (const Error& error) {
      status = std::max(status, report_fault(Error(error.code(), "{}: {}", file, error.what())));
    } catch (const std::system_error& error) {
      status = std::max(status, report_fault(error));
    }
  }
  if (options.json && !all.jobs.empty()) print_result(to_json_text(all) + '\n');
  return status;
}

}  // namespace

void add_import_command(CommandGroup& commands) {
  commands.add("import", "Add results that were measured elsewhere", run_import, add_import_flags);
}

}  // namespace aneprof
