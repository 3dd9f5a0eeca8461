#include <algorithm>
#include <filesystem>
#include <regex>

#include "clients/cli/client/dashboard_links.hpp"
#include "clients/cli/client/job_batch.hpp"
#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/client/report_output.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/flag_helpers.hpp"
#include "clients/cli/flags/input_arguments.hpp"
#include "clients/cli/flags/job_flags.hpp"
#include "clients/cli/flags/request_flags.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "clients/cli/suite/commit_time.hpp"
#include "clients/cli/terminal/interrupt.hpp"
#include "core/report/text/comparison_text.hpp"
#include "core/stats/batch_verdict.hpp"

namespace aneprof {
namespace {

struct CompareOptions : ReportOptions {
  std::vector<std::string> paths;
  JobRequest request;
  InputFlags input_flags;
  // This holds what the flags say about the base, apart from its model.
  BaseReference base;
  EngineOptions base_engine_options;
};

Metric to_comparable_metric(std::string_view flag, const std::string& name) {
  const std::optional<Metric> metric = enum_named<Metric>(name);
  if (metric && definition_of(*metric).can_be_compared()) return *metric;
  if (metric)
    throw Error(ErrorCode::invalid_request, "{} cannot be {:?}, which a comparison does not measure.", flag,
                name);
  throw Error(ErrorCode::invalid_request, "{} cannot be {:?}. {}", flag, name,
              suggest(name, names_of(comparable_metrics())));
}

std::vector<Metric> to_gates(const std::vector<std::string>& names) {
  std::vector<Metric> gates;
  if (names == std::vector<std::string>{"none"}) return gates;
  std::ranges::transform(names, std::back_inserter(gates),
                         [](const std::string& name) { return to_comparable_metric("--gate", name); });
  return gates;
}

Floor& floor_of(JobRequest& request, Metric metric) {
  return (request.floors ? *request.floors : request.floors.emplace())[name_of(metric)];
}

void set_floor(JobRequest& request, const std::string& argument) {
  static const std::regex form(R"((\w{1,40})\.(percent|absolute)=(.{1,40}))");
  std::smatch parts;
  double value = 0;
  if (!std::regex_match(argument, parts, form) || !CLI::detail::lexical_cast(parts[3].str(), value))
    throw Error(ErrorCode::invalid_request,
                "--floor takes such as size_bytes.percent=5 or warm_compile_ms.absolute=20, and not {:?}.",
                argument);
  Floor& floor = floor_of(request, to_comparable_metric("--floor", parts[1]));
  (parts[2] == "percent" ? floor.percent : floor.absolute) = value;
}

void add_gate_options(CLI::App& app, JobRequest& request) {
  app.add_option_function<double>(
      "--floor-percent", [&request](double value) { floor_of(request, Metric::predict_ms).percent = value; },
      "The least change of predict time that counts. By default 2");
  app.add_option_function<double>(
      "--floor-ms", [&request](double value) { floor_of(request, Metric::predict_ms).absolute = value; },
      "The same in milliseconds. A change must pass both");
  app.add_option_function<std::vector<std::string>>(
         "--floor",
         [&request](const auto& arguments) {
           for (const std::string& argument : arguments) {
             set_floor(request, argument);
           }
         },
         "The same for any metric, such as size_bytes.percent=5 or warm_compile_ms.absolute=20")
      ->allow_extra_args(false);
  app.add_option_function<std::vector<std::string>>(
         "--gate", [&request](const auto& names) { request.gates = to_gates(names); },
         "The metrics that decide the verdict, with commas, or none. By default predict_ms")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_compare_flags(CLI::App& app, CompareOptions& options) {
  JobRequest& request = options.request;
  app.add_option("base-and-candidate", options.paths, "Two models, or the ids of two stored jobs")
      ->required()
      ->expected(2);
  add_compute_units(app, request, "The settings to compare, with commas. By default every one");
  add_request_flags(app, request, JobKind::compare);
  add_gate_options(app, request);
  add_accept_option(app, request);
  add_field(app, "--base-engine", options.base.engine, "The base's own engine");
  add_base_engine_options(app, options.base_engine_options);
  app.add_option_function<std::vector<std::string>>(
         "--base-units",
         [&options](const auto& names) {
           options.base.compute_units = to_enumerators<ComputeUnits>("--base-units", names);
         },
         "The base's own setting, or one for each of the candidate's")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_report_options(app, options);
  add_engine_options(app, request.engine_options);
  add_input_options(app, options.input_flags);
  add_machine_option(app, request);
  add_context_options(app, request.context);
  add_benchmark_option(app, request.context);
  add_name_option(app, request);
  add_field(app, "--base-name", options.base.name, "What to call the base. By default its file's name");
}

// Returns whether any flag says how to run the models, or where their results go.
bool has_flags_for_models(const CompareOptions& options) {
  JobRequest rest = options.request;
  rest.floors.reset();
  rest.accept.reset();
  rest.base = options.base;
  return to_json_text(rest) != to_json_text(JobRequest{.base = BaseReference()}) ||
         !texts_of(options.base_engine_options).empty() || !options.input_flags.shapes.empty() ||
         !options.input_flags.inputs.empty() || !options.input_flags.texts.empty();
}

ExitStatus compare_stored(const CompareOptions& options) {
  if (options.request.gates)
    throw Error(ErrorCode::invalid_request, "--gate is for models. Of stored jobs, predict time decides.");
  if (options.request.accuracy)
    throw Error(ErrorCode::invalid_request, "--accuracy is for models. Stored jobs are not run again.");
  if (has_flags_for_models(options))
    throw Error(ErrorCode::invalid_request,
                "Stored jobs are compared as they ran, so they take only --floor-percent, --floor-ms and "
                "--accept. For the other flags, give two models.");
  QueryParameters query = {{"base", options.paths.at(0)}, {"candidate", options.paths.at(1)}};
  if (options.request.accept && std::ranges::count(*options.request.accept, name_of(Metric::predict_ms)) > 0)
    query["accept"] = name_of(Metric::predict_ms);
  if (options.format != "text" || !options.report_files.empty())
    throw Error(ErrorCode::invalid_request, "Stored jobs are compared as text, or with --json.");
  for (const auto& [metric, floor] : options.request.floors.value_or(std::map<std::string, Floor>())) {
    if (metric != name_of(Metric::predict_ms))
      throw Error(ErrorCode::invalid_request, "Stored jobs take floors only for predict time.");
    if (floor.percent) query["floor_percent"] = fmt::to_string(*floor.percent);
    if (floor.absolute) query["floor_ms"] = fmt::to_string(*floor.absolute);
  }
  DaemonClient daemon = connect_to_daemon(options);
  const ComparisonReport report = daemon.compare_jobs(query);
  print_document(options, report,
                 comparison_report_text(report) +
                     link_text(DashboardLinks(daemon).comparison(query["base"], query["candidate"])));
  return status_of_gates(report.comparison.gates);
}

// Returns nullopt if the daemon refused the model. The refusal has then been printed.
std::optional<ModelDescription> upload_one(DaemonClient& daemon, const std::string& path,
                                           const LocalModels& found) {
  const Uploads uploads = upload_models(daemon, found);
  if (uploads.models.size() > 1)
    throw Error(ErrorCode::invalid_path, "{:?} holds {} models, and each side takes one.", path,
                uploads.models.size());
  return uploads.status == ExitStatus::fine ? std::optional(uploads.models.at(0)) : std::nullopt;
}

ExitStatus run_compare(const CompareOptions& options) {
  if (std::ranges::all_of(options.paths, names_a_job)) return compare_stored(options);
  const LocalModels found_base = scan_for_models(std::vector{options.paths.at(0)});
  const LocalModels found_candidate = scan_for_models(std::vector{options.paths.at(1)});
  const InputArguments inputs = parse_inputs(options.input_flags.inputs, options.input_flags.texts);
  JobRequest request = options.request;
  request.kind = JobKind::compare;
  request.shapes = parse_shapes(options.input_flags.shapes);
  request.inputs = inputs.generated;
  add_commit_time(request.context);

  DaemonClient daemon = connect_to_daemon(options);
  for (const auto& [name, file] : inputs.files) {
    request.inputs[name].blob = upload_file(daemon, file);
  }
  const std::optional<ModelDescription> base = upload_one(daemon, options.paths[0], found_base);
  const std::optional<ModelDescription> candidate = upload_one(daemon, options.paths[1], found_candidate);
  if (!base || !candidate) return ExitStatus::bad_input;
  request.base = options.base;
  if (!texts_of(options.base_engine_options).empty())
    request.base->engine_options = options.base_engine_options;
  request.base->id = base->id;
  request.base->name = options.base.name.value_or(base->name);

  JobBatch batch(daemon, ExitStatus::fine);
  catch_interrupts();
  batch.submit(request, {*candidate});
  batch.wait();
  if (!batch.jobs().empty()) put_out_reports(options, batch_of(batch.jobs()), daemon);
  return batch.status();
}

}  // namespace

void add_compare_command(CommandGroup& commands) {
  commands.add(
      "compare",
      "Say whether a candidate is slower than its base. Exits with 3 if so, and 5 if that is unknown",
      run_compare, add_compare_flags);
}

}  // namespace aneprof
