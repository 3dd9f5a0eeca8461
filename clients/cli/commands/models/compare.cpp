#include <algorithm>
#include <filesystem>
#include <regex>
#include <span>

#include "clients/cli/client/dashboard_links.hpp"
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
#include "clients/cli/suite/commit_time.hpp"
#include "clients/cli/terminal/interrupt.hpp"
#include "core/gates/batch_verdict.hpp"
#include "core/report/text/comparison_text.hpp"

namespace aneprof {
namespace {

constexpr int most_models = 100;

struct CompareOptions : ReportOptions {
  std::vector<std::string> paths;
  JobRequest request;
  InputFlags input_flags;
  InputFlags base_input_flags;
  AccuracySources accuracy_sources;
  // This holds what the flags say about the base, apart from its model.
  BaseReference base;
  EngineOptions base_engine_options;
};

Metric to_comparable_metric(std::string_view flag, const std::string& name) {
  const std::optional<Metric> metric = enum_named<Metric>(name);
  if (metric && definition_of(*metric).can_be_compared()) return *metric;
  throw Error(ErrorCode::invalid_request, "{} cannot be {:?}. {}", flag, name,
              suggest(name, names_of(comparable_metrics())));
}

std::vector<std::string> to_gates(const std::vector<std::string>& names) {
  if (names == std::vector<std::string>{"none"}) return {};
  std::vector<std::string> known = names_of(comparable_metrics());
  known.insert(known.end(), {outputs_gate, placement_gate, check_gate, interface_gate});
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0)
      throw Error(ErrorCode::invalid_request, "--gate cannot be {:?}. {}", name, suggest(name, known));
  }
  return names;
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
      "The smallest change in predict time that counts, in percent. By default 2");
  app.add_option_function<double>(
      "--floor-ms", [&request](double value) { floor_of(request, Metric::predict_ms).absolute = value; },
      "The smallest change in predict time that counts, in milliseconds. A change must also exceed "
      "--floor-percent");
  app.add_option_function<std::vector<std::string>>(
         "--floor",
         [&request](const auto& arguments) {
           for (const std::string& argument : arguments) {
             set_floor(request, argument);
           }
         },
         "The smallest change that counts for any metric, such as size_bytes.percent=5 or "
         "warm_compile_ms.absolute=20")
      ->allow_extra_args(false);
  app.add_option_function<std::vector<std::string>>(
         "--gate", [&request](const auto& names) { request.gates = to_gates(names); },
         "The gates that the candidate must pass, separated by commas: any metric, outputs, placement, check "
         "or interface, or none. By default predict_ms and outputs, plus placement and check for ML Programs")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_compare_flags(CLI::App& app, CompareOptions& options) {
  JobRequest& request = options.request;
  app.add_option("base-and-candidate", options.paths,
                 "The base and one or more models to compare with it, or the ids of two stored jobs")
      ->required()
      ->expected(2, most_models)
      ->option_text("BASE CANDIDATE [CANDIDATE...]");
  add_compute_units(app, request,
                    "The compute units to compare, separated by commas. By default every setting");
  add_request_flags(app, request, JobKind::compare);
  add_gate_options(app, request);
  add_accept_option(app, request);
  add_field(app, "--base-engine", options.base.engine,
            "The engine that runs the base, if it differs from the candidate's");
  add_base_engine_options(app, options.base_engine_options);
  app.add_option_function<std::vector<std::string>>(
         "--base-units",
         [&options](const auto& names) {
           options.base.compute_units = to_enumerators<ComputeUnits>("--base-units", names);
         },
         "The compute units for the base: one setting, or one for each of the candidate's settings")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_report_options(app, options);
  add_engine_options(app, request.engine_options);
  add_input_options(app, options.input_flags);
  add_base_input_options(app, options.base_input_flags);
  add_accuracy_options(app, options.accuracy_sources);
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
  const auto are_given = [](const InputFlags& flags) {
    return !flags.shapes.empty() || !flags.inputs.empty() || !flags.texts.empty();
  };
  return to_json_text(rest) != to_json_text(JobRequest{.base = BaseReference()}) ||
         !texts_of(options.base_engine_options).empty() || are_given(options.input_flags) ||
         are_given(options.base_input_flags) || !options.accuracy_sources.is_empty();
}

ExitStatus compare_stored(const CompareOptions& options) {
  if (options.paths.size() > 2)
    throw Error(ErrorCode::invalid_request, "Stored jobs are compared two at a time.");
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

std::map<std::string, InputSource> upload_inputs(const InputArguments& inputs, DaemonClient& daemon) {
  std::map<std::string, InputSource> sources = inputs.generated;
  for (const auto& [name, file] : inputs.files) {
    sources[name].blob = upload_file(daemon, file);
  }
  return sources;
}

// Variants often lie in folders of their own under one name, and then only their paths tell them apart.
void name_apart(std::vector<ModelDescription>& models, const std::vector<std::string>& paths) {
  std::map<std::string, int> uses;
  for (const ModelDescription& model : models) {
    ++uses[model.name];
  }
  for (std::size_t place = 0; place < models.size(); ++place) {
    if (uses[models[place].name] > 1) models[place].name = paths[place];
    if (std::ranges::count(paths, paths[place]) > 1)
      throw Error(ErrorCode::invalid_request, "{:?} is given twice. Keep one.", paths[place]);
  }
}

ExitStatus compare_variants(const CompareOptions& options, const JobRequest& request,
                            std::span<const ModelDescription> variants, DaemonClient& daemon) {
  BatchRequest wanted{.submitter = request.submitter, .supersede = request.supersede};
  for (const ModelDescription& model : variants) {
    JobRequest& job = wanted.jobs.emplace_back(request);
    job.model = {.id = model.id, .name = model.name};
    job.supersede.reset();
  }
  Batch batch = daemon.submit_batch(wanted);
  const bool any_refused = std::ranges::count(batch.entries, EntryAction::refused, &BatchEntry::action) > 0;
  JobBatch jobs(daemon, any_refused ? ExitStatus::bad_input : ExitStatus::fine);
  jobs.adopt(batch.jobs);
  jobs.wait();
  batch.jobs = jobs.jobs();
  settle(batch);
  put_out_reports(options, batch, daemon);
  return worse_of(jobs.status(), status_of_gates(batch.gates));
}

ExitStatus run_compare(const CompareOptions& options) {
  if (std::ranges::all_of(options.paths, names_a_job)) return compare_stored(options);
  const bool has_variants = options.paths.size() > 2;
  if (has_variants && (options.request.model.name || options.request.context.benchmark))
    throw Error(ErrorCode::invalid_request, "--name and --benchmark are for one candidate, and there are {}.",
                options.paths.size() - 1);
  std::vector<LocalModels> found;
  found.reserve(options.paths.size());
  for (const std::string& path : options.paths) {
    found.push_back(find_models({path}));
  }
  const InputArguments inputs = parse_inputs(options.input_flags.inputs, options.input_flags.texts);
  const InputArguments base_inputs =
      parse_inputs(options.base_input_flags.inputs, options.base_input_flags.texts);
  JobRequest request = options.request;
  request.kind = JobKind::compare;
  request.shapes = parse_shapes(options.input_flags.shapes);
  BaseReference& base = request.base.emplace(options.base);
  if (!options.base_input_flags.shapes.empty()) base.shapes = parse_shapes(options.base_input_flags.shapes);
  if (!texts_of(options.base_engine_options).empty()) base.engine_options = options.base_engine_options;
  add_commit_time(request.context);

  DaemonClient daemon = connect_to_daemon(options);
  request.inputs = upload_inputs(inputs, daemon);
  if (auto sources = upload_inputs(base_inputs, daemon); !sources.empty()) base.inputs = std::move(sources);
  std::vector<ModelDescription> models;
  for (std::size_t place = 0; place < found.size(); ++place) {
    if (auto model = upload_one(daemon, options.paths[place], found[place]))
      models.push_back(std::move(*model));
  }
  if (models.size() < found.size()) return ExitStatus::bad_input;
  if (has_variants) name_apart(models, options.paths);
  base.id = models.front().id;
  base.name = options.base.name.value_or(models.front().name);
  add_accuracy_sources(request, options.accuracy_sources, models.at(1), daemon);

  catch_interrupts();
  if (has_variants) return compare_variants(options, request, std::span(models).subspan(1), daemon);
  JobBatch batch(daemon, ExitStatus::fine);
  batch.submit(request, {models.at(1)});
  batch.wait();
  if (!batch.jobs().empty()) put_out_reports(options, batch_of(batch.jobs()), daemon);
  return batch.status();
}

}  // namespace

void add_compare_command(CommandGroup& commands) {
  commands.add("compare",
               "Check whether a changed model can replace its base, or rank several. Exits with 3 if a gate "
               "fails, and 5 if one could not be checked",
               run_compare, add_compare_flags);
}

}  // namespace aneprof
