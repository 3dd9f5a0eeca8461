#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "clients/cli/client/dashboard_links.hpp"
#include "clients/cli/client/job_batch.hpp"
#include "clients/cli/client/machine_choice.hpp"
#include "clients/cli/client/model_upload.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/flags/input_arguments.hpp"
#include "clients/cli/flags/job_flags.hpp"
#include "clients/cli/flags/request_flags.hpp"
#include "clients/cli/service/local_daemon.hpp"
#include "clients/cli/terminal/interrupt.hpp"
#include "clients/cli/terminal/status_line.hpp"
#include "core/json/json_text.hpp"
#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"
#include "core/report/text/fallback_text.hpp"

namespace aneprof {
namespace {

struct FallbackOptions : ClientOptions {
  std::vector<std::string> paths;
  JobRequest request;
  std::vector<std::string> shapes;
  // The list is empty unless --chip was given.
  std::vector<Chip> chips;
  bool predict = false;
  std::optional<std::string> base_path;
  std::optional<double> min_ane_percent;
  std::optional<std::int64_t> max_cpu_ops;
};

std::vector<Chip> to_chips(std::string name) {
  boost::algorithm::to_lower(name);
  if (name == "all") return {every_chip.begin(), every_chip.end()};
  if (const std::optional<Chip> chip = enum_named<Chip>(name)) return {*chip};
  throw Error(ErrorCode::invalid_request, "--chip cannot be {:?}. Choose from: {}, all.", name,
              fmt::join(std::views::transform(every_chip, name_of<Chip>), ", "));
}

void add_fallback_flags(CLI::App& app, FallbackOptions& options) {
  app.add_option("path", options.paths, "Models, or folders of them. A prediction needs no weights")
      ->required();
  app.add_option_function<std::string>(
      "--chip", [&options](const std::string& name) { options.chips = to_chips(name); },
      "Predict for this chip: m1 to m6, a14 to a19, or all. If the daemon has no Neural Engine, the default "
      "is m4");
  add_shape_option(app, options.shapes);
  app.add_flag("--predict", options.predict,
               "Predict the placement from the graph, even if Core ML could measure it");
  app.add_option(
      "--base", options.base_path,
      "An earlier model to compare with, to show which causes of fallback are gone, new and unchanged");
  app.add_option(
         "--min-ane-percent", options.min_ane_percent,
         "Exit with 3 if less than this percentage of the ops, or of their cost, is on the Neural Engine")
      ->check(CLI::Range(0.0, 100.0))
      ->check([](const std::string& text) {
        return std::isnan(std::strtod(text.c_str(), nullptr)) ? "it must be a number" : "";
      });
  app.add_option("--max-cpu-ops", options.max_cpu_ops,
                 "Exit with 3 if more than this many ops are on the CPU")
      ->check(CLI::Range(0, INT32_MAX));
  app.add_flag("--ops", options.request.ops, "Give every cause in full, and list the ops");
  add_compute_units(app, options.request,
                    "The compute units with which Core ML measures the placement: cpu_and_neural_engine (the "
                    "default) or all");
  add_request_flags(app, options.request, JobKind::fallback);
  add_name_option(app, options.request);
  add_machine_option(app, options.request);
}

// A model has either a single report or a report for each chip.
using Reports = std::vector<Fallback>;

class FallbackCommand {
 public:
  explicit FallbackCommand(const FallbackOptions& options)
      : options_(options), shapes_(parse_shapes(options.shapes)), daemon_(connect_to_daemon(options)) {}

  ExitStatus run(const LocalModels& found, const std::optional<LocalModels>& found_base) {
    const Uploads uploads = upload_models(daemon_, found, Sending::graph);
    status_ = uploads.status;
    if (found_base && !upload_base(*found_base)) return status_;
    const Omittable<std::string>& name = options_.request.model.name;
    if (name && uploads.models.size() > 1)
      throw Error(ErrorCode::invalid_request, "--name is for one model, and there are {}.",
                  uploads.models.size());
    catch_interrupts();
    std::vector<Reports> answers;
    std::vector<Reports> only_for_gates;
    for (ModelDescription model : uploads.models) {
      if (is_interrupted()) return ExitStatus::interrupted;
      model.name = name.value_or(model.name);
      try {
        if (Reports reports = analyse(model, options_.request.function, base_); !reports.empty())
          answers.push_back(std::move(reports));
        for (const std::string& function : functions_that_only_gates_cover(model)) {
          only_for_gates.push_back(analyse(model, function, std::nullopt));
        }
      } catch (const Error& error) {
        note(report_fault(error));
      }
    }
    if (!answers.empty()) print(answers, std::max(found.bundles.size(), uploads.models.size()) == 1);
    std::ranges::move(only_for_gates, std::back_inserter(answers));
    for (const Fallback& fallback : std::views::join(answers)) {
      apply_gates(fallback);
    }
    return status_;
  }

 private:
  void note(ExitStatus status) { status_ = worse_of(status_, status); }

  bool upload_base(const LocalModels& found) {
    const Uploads uploads = upload_models(daemon_, found, Sending::graph);
    note(uploads.status);
    if (uploads.models.size() > 1)
      throw Error(ErrorCode::invalid_path, "--base takes one model, and {:?} holds {}.",
                  options_.base_path.value(), uploads.models.size());
    if (!uploads.models.empty()) base_ = uploads.models.front();
    return base_.has_value();
  }

  // The report covers one function, but a gate covers the whole model unless --function narrows it.
  std::vector<std::string> functions_that_only_gates_cover(const ModelDescription& model) const {
    if (options_.request.function || (!options_.min_ane_percent && !options_.max_cpu_ops)) return {};
    return other_functions_of(model, std::nullopt);
  }

  // The shapes are those of the function in the report. A gate covers the others at their defaults.
  std::map<std::string, Shape> shapes_for(const Omittable<std::string>& function) const {
    return function == options_.request.function ? shapes_ : std::map<std::string, Shape>();
  }

  // A model and its base are both measured, or both predicted.
  Reports analyse(const ModelDescription& model, const Omittable<std::string>& function,
                  const std::optional<ModelDescription>& base) {
    if (!options_.predict && options_.chips.empty() && !options_.request.os &&
        can_lab_measure_fallback(daemon_, options_.request.on, {model, base_.value_or(model)}))
      return measure(model, function, base);
    if (const auto& units = options_.request.compute_units;
        units && *units != std::vector{ComputeUnits::cpu_and_neural_engine}) {
      throw Error(ErrorCode::compute_units_unavailable,
                  "Only cpu_and_neural_engine can be predicted. Any other --units needs Core ML's own plan, "
                  "from a Mac with a "
                  "Neural Engine and without --predict or --chip.");
    }
    if (options_.request.on) {
      throw Error(
          ErrorCode::no_machine,
          "--on asks for a plan from a machine's Core ML, and none that suits it can give one now. For a "
          "prediction, give --chip in its place.");
    }
    Reports reports;
    for (const Chip chip : options_.chips.empty() ? std::vector{default_chip} : options_.chips) {
      Fallback& fallback = reports.emplace_back(predict(model, function, chip, options_.request.ops));
      if (base) fallback.base = change_since(predict(*base, function, chip, false), fallback);
    }
    return reports;
  }

  Fallback predict(const ModelDescription& model, const Omittable<std::string>& function, Chip chip,
                   bool lists_ops) {
    QueryParameters query = {{"chip", name_of(chip)}, {"ops", lists_ops ? "true" : "false"}};
    if (function) query["function"] = *function;
    if (options_.request.os) query["os"] = name_of(*options_.request.os);
    if (!shapes_for(function).empty()) query["shapes"] = to_json_text(shapes_for(function));
    Fallback fallback = daemon_.predict_fallback(model.id, query);
    fallback.model.name = model.name;
    return fallback;
  }

  // Returns no reports if a job did not succeed, and prints the job's error.
  Reports measure(const ModelDescription& model, const Omittable<std::string>& function,
                  const std::optional<ModelDescription>& base) {
    JobRequest request = options_.request;
    request.kind = JobKind::fallback;
    request.function = function;
    request.shapes = shapes_for(function);
    request.model = {};
    std::vector<ModelDescription> models = {with_its_weights(daemon_, model)};
    if (base) models.push_back(with_its_weights(daemon_, *base));
    JobBatch batch(daemon_, ExitStatus::fine);
    batch.submit(request, models);
    batch.wait();
    note(batch.status());
    for (const Job& job : batch.jobs()) {
      if (job.error)
        print_notice(printable(fmt::format("aneprof: {}: {}", job.model.name, job.error->detail)));
    }
    if (batch.jobs().size() != models.size() || !std::ranges::all_of(batch.jobs(), has_answer)) return {};
    measuring_jobs_.emplace(model.id.text(), batch.jobs().front().id);
    Fallback fallback = batch.jobs().front().result.value().fallback.value();
    if (base) fallback.base = change_since(batch.jobs().back().result.value().fallback.value(), fallback);
    return {fallback};
  }

  void print(const std::vector<Reports>& answers, bool is_one_model) const {
    FallbackList list;
    std::vector<std::string> sections;
    for (const Reports& reports : answers) {
      list.fallbacks.insert(list.fallbacks.end(), reports.begin(), reports.end());
      const Fallback& first = reports.front();
      const auto job = measuring_jobs_.find(first.model.id.text());
      const DashboardLinks links(daemon_);
      sections.push_back(
          (reports.size() == 1 ? fallback_text(first) : chips_text(reports)) +
          link_text(job == measuring_jobs_.end() ? links.prediction(first) : links.job(job->second)));
    }
    if (!options_.json) {
      print_text(fmt::to_string(fmt::join(sections, "\n")));
    } else {
      print_result((is_one_model && list.fallbacks.size() == 1 ? to_json_text(list.fallbacks.front())
                                                               : to_json_text(list)) +
                   '\n');
    }
  }

  void apply_gates(const Fallback& fallback) {
    const std::string subject = fmt::format(
        "{}{}{}", printable(fallback.model.name),
        fallback.other_functions ? ", function " + printable(fallback.function.value_or("")) + ',' : "",
        fallback.chip ? " on " + name_of(*fallback.chip) : "");
    const auto fail = [&](const std::string& finding) {
      print_notice(fmt::format("Gate failed: {} has {}.", subject, finding));
      note(ExitStatus::gate_failed);
    };
    if (const CheckFinding* error = find_finding(fallback, stops_loading)) {
      fail(fmt::format("an error that stops it from loading ({})", error->code));
      return;
    }
    const double percent = least_ane_percent(fallback.placement);
    if (percent < options_.min_ane_percent.value_or(0))
      fail(fmt::format("{:.4g}% of its {} on the ANE, and --min-ane-percent is {}", percent,
                       percent < fallback.placement.by_count.ane ? "cost" : "ops",
                       options_.min_ane_percent.value()));
    const CheckFinding* doubt =
        fallback.source == FallbackSource::predicted ? find_finding(fallback, doubts_placement) : nullptr;
    if (doubt != nullptr && (options_.min_ane_percent || options_.max_cpu_ops)) {
      print_notice(
          fmt::format("Gate unchecked: {} may leave the ANE as a whole ({}), so its prediction is in doubt.",
                      subject, doubt->code));
      note(ExitStatus::gate_unchecked);
    }
    if (fallback.counts.cpu > options_.max_cpu_ops.value_or(INT64_MAX))
      fail(fmt::format("{} on the CPU, and --max-cpu-ops is {}", count_text(fallback.counts.cpu, "op", "ops"),
                       options_.max_cpu_ops.value()));
  }

  const FallbackOptions& options_;
  std::map<std::string, Shape> shapes_;
  DaemonClient daemon_;
  std::optional<ModelDescription> base_;
  // Maps a model's id to the id of the job that measured it.
  std::map<std::string, std::string> measuring_jobs_;
  ExitStatus status_ = ExitStatus::fine;
};

ExitStatus run_fallback(const FallbackOptions& options) {
  const LocalModels found = find_models(options.paths);
  const auto base = options.base_path ? std::optional(find_models({*options.base_path})) : std::nullopt;
  return FallbackCommand(options).run(found, base);
}

}  // namespace

void add_fallback_command(CommandGroup& commands) {
  commands.add("fallback", "Say why ops are off the Neural Engine, with or without a Mac", run_fallback,
               add_fallback_flags);
}

}  // namespace aneprof
