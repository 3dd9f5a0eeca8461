#include <algorithm>
#include <filesystem>

#include "clients/cli/client/job_batch.hpp"
#include "clients/cli/client/local_daemon.hpp"
#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/input_arguments.hpp"
#include "clients/cli/suite/commit_time.hpp"
#include "clients/cli/terminal/interrupt.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/json/json_text.hpp"
#include "core/report/text/comparison_text.hpp"

namespace aneprof {
namespace {

// Whether any flag says how to run the models, or where their results go.
bool has_flags_for_models(const Invocation& invocation) {
  JobRequest rest = invocation.request;
  rest.floors.reset();
  rest.accept.reset();
  rest.base = invocation.base;
  return to_json_text(rest) != to_json_text(JobRequest{.base = BaseReference()}) ||
         !texts_of(invocation.base_engine_options).empty() || !invocation.shapes.empty() ||
         !invocation.inputs.empty() || !invocation.texts.empty();
}

ExitStatus compare_stored(const Invocation& invocation) {
  if (invocation.request.gates)
    throw Error(ErrorCode::invalid_request, "--gate is for models. Of stored jobs, predict time decides.");
  if (invocation.request.accuracy)
    throw Error(ErrorCode::invalid_request, "--accuracy is for models. Stored jobs are not run again.");
  if (has_flags_for_models(invocation))
    throw Error(ErrorCode::invalid_request,
                "Stored jobs are compared as they ran, so they take only --floor-percent, --floor-ms and "
                "--accept. For the other flags, give two models.");
  QueryParameters query = {{"base", invocation.paths.at(0)}, {"candidate", invocation.paths.at(1)}};
  if (invocation.request.accept &&
      std::ranges::count(*invocation.request.accept, name_of(Metric::predict_ms)) > 0)
    query["accept"] = name_of(Metric::predict_ms);
  if (invocation.format != "text" || !invocation.report_files.empty())
    throw Error(ErrorCode::invalid_request, "Stored jobs are compared as text, or with --json.");
  for (const auto& [metric, floor] : invocation.request.floors.value_or(std::map<std::string, Floor>())) {
    if (metric != name_of(Metric::predict_ms))
      throw Error(ErrorCode::invalid_request, "Stored jobs take floors only for predict time.");
    if (floor.percent) query["floor_percent"] = fmt::to_string(*floor.percent);
    if (floor.absolute) query["floor_ms"] = fmt::to_string(*floor.absolute);
  }
  DaemonClient daemon = connect_to_daemon(invocation);
  const ComparisonReport report = daemon.compare_jobs(query);
  print_document(invocation, report,
                 comparison_report_text(report) +
                     link_text(DashboardLinks(daemon).comparison(query["base"], query["candidate"])));
  return status_of_gates(report.comparison.gates);
}

// Nothing if it was refused, which has been reported.
std::optional<ModelDescription> upload_one(DaemonClient& daemon, const std::string& path,
                                           const LocalModels& found) {
  const Uploads uploads = upload_models(daemon, found);
  if (uploads.models.size() > 1)
    throw Error(ErrorCode::invalid_path, "{:?} holds {} models, and each side takes one.", path,
                uploads.models.size());
  return uploads.status == ExitStatus::fine ? std::optional(uploads.models.at(0)) : std::nullopt;
}

}  // namespace

ExitStatus run_compare(const Invocation& invocation) {
  if (std::ranges::all_of(invocation.paths, names_a_job)) return compare_stored(invocation);
  const LocalModels found_base = scan_for_models(std::vector{invocation.paths.at(0)});
  const LocalModels found_candidate = scan_for_models(std::vector{invocation.paths.at(1)});
  const InputArguments inputs = parse_inputs(invocation.inputs, invocation.texts);
  JobRequest request = invocation.request;
  request.kind = JobKind::compare;
  request.shapes = parse_shapes(invocation.shapes);
  request.inputs = inputs.generated;
  add_commit_time(request.context);

  DaemonClient daemon = connect_to_daemon(invocation);
  for (const auto& [name, file] : inputs.files) {
    request.inputs[name].blob = upload_file(daemon, file);
  }
  const std::optional<ModelDescription> base = upload_one(daemon, invocation.paths[0], found_base);
  const std::optional<ModelDescription> candidate = upload_one(daemon, invocation.paths[1], found_candidate);
  if (!base || !candidate) return ExitStatus::bad_input;
  request.base = invocation.base;
  if (!texts_of(invocation.base_engine_options).empty())
    request.base->engine_options = invocation.base_engine_options;
  request.base->id = base->id;
  request.base->name = invocation.base.name.value_or(base->name);

  JobBatch batch(daemon, ExitStatus::fine);
  catch_interrupts();
  batch.submit(request, {*candidate});
  batch.wait();
  if (!batch.jobs().empty()) put_out_reports(invocation, batch_of(batch.jobs()), daemon);
  return batch.status();
}

}  // namespace aneprof
