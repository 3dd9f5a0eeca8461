#include "server/models/fallback_analyser.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "core/diff/feature_pairs.hpp"
#include "core/gates/check_report.hpp"
#include "core/gates/model_gates.hpp"
#include "core/system/allowance.hpp"
#include "core/system/files.hpp"
#include "core/text/suggestion.hpp"

namespace aneprof {
namespace {

// Estimates the size from the number of ops, since the report may not exist yet.
std::int64_t bytes_of_a_report(const ModelDescription& model) {
  constexpr std::int64_t bytes_of_an_op = 250;
  std::int64_t ops = 0;
  for (const auto& [type, count] : model.op_counts) {
    ops += count;
  }
  return ops * bytes_of_an_op;
}

std::string gap_for(const PlacingRuntime& runtime, FindingKind kind) {
  if (kind == FindingKind::load)
    return fmt::format("Our rules are Core ML's. A profile shows whether {} loads it.", runtime.title);
  return fmt::format("Our rules are Core ML's. {}",
                     kind == FindingKind::ane ? runtime.how_to_measure
                                              : "Profile the model, with a `reference` for its numbers.");
}

}  // namespace

Fallback FallbackAnalyser::predict(const ModelDescription& model, const JobRequest& wanted) {
  const Omittable<std::string>& function = wanted.function;
  require_function(model, function);
  // A report names the default function if the model has several, and is stored under that name.
  const std::optional<std::string> covered = function || other_functions_of(model, function).empty()
                                                 ? std::optional<std::string>(function)
                                                 : model.default_function.value_or("main");
  const Chip chip = wanted.chip.value_or(default_chip);
  Allowance::spend(bytes_of_a_report(model));
  // Some checks read small weights, so a prediction from the graph alone is not the last word.
  const bool is_stored = !wanted.os && wanted.shapes.empty() && !model.weights_withheld;
  std::optional<Fallback> fallback =
      is_stored ? store_.find_prediction(model.id, chip, covered) : std::nullopt;
  if (!fallback) {
    fallback =
        analyse({.model = model,
                 .job = {.chip = chip, .os = wanted.os, .function = function, .shapes = wanted.shapes}});
    if (is_stored) store_.save_prediction(*fallback);
  }
  fallback->model.name = model.name;
  return std::move(*fallback);
}

Fallback FallbackAnalyser::predict_with_other_functions(const ModelDescription& model,
                                                        const JobRequest& wanted) {
  Fallback fallback = predict(model, wanted);
  if (wanted.function || !fallback.other_functions) return fallback;
  for (const std::string& name : *fallback.other_functions) {
    const Fallback other = predict(model, {.chip = wanted.chip, .os = wanted.os, .function = name});
    if (!fallback.other_function_shares) fallback.other_function_shares.emplace();
    FunctionFallback& share = fallback.other_function_shares->emplace_back(FunctionFallback{.name = name});
    if (find_finding(other, stops_loading) == nullptr) share.ane_percent = least_ane_percent(other.placement);
    std::ranges::transform(other.findings.value(), std::back_inserter(share.causes), &CheckFinding::code);
    for (const FallbackReason& reason : other.reasons) {
      if (is_cause(reason)) share.causes.push_back(reason.code);
    }
  }
  return fallback;
}

ModelCheck FallbackAnalyser::check_graph(const ModelDescription& model, const JobRequest& wanted,
                                         bool adds_causes) {
  ModelCheck check{.chip = wanted.chip.value_or(default_chip),
                   .os = wanted.os,
                   .model = {.id = model.id, .name = model.name}};
  if (!wanted.shapes.empty()) check.shapes = wanted.shapes;
  if (!has_predictable_ops(model)) {
    for (const FindingKind kind : {FindingKind::load, FindingKind::ane, FindingKind::numbers}) {
      check.not_checked.push_back(
          {.what = kind,
           .why = has_its_own_runtime(model.format)
                      ? gap_for(runtime_of(model.format), kind)
                      : fmt::format(
                            "Only an ML Program, or a pipeline of those, can be checked, and this model's "
                            "type is {}. Convert it with convert_to=\"mlprogram\".",
                            model.type)});
    }
    return check;
  }
  const std::vector<Omittable<std::string>> functions = functions_covered(model, wanted);
  for (const Omittable<std::string>& function : functions) {
    add_prediction(
        check,
        predict(model, {.chip = wanted.chip, .os = wanted.os, .function = function, .shapes = wanted.shapes}),
        adds_causes);
  }
  if (model.functions && model.functions->size() > functions.size())
    check.not_checked.push_back(
        {.what = FindingKind::load,
         .why = "The model's other functions were left out by `function` or `shapes`.",
         .by_choice = true});
  for (const Failure& problem : model.problems) {
    if (!problem.is(ErrorCode::invalid_model))
      check.not_checked.push_back(
          {.what = FindingKind::numbers, .why = problem.detail, .by_choice = model.weights_withheld});
  }
  settle(check);
  return check;
}

Fallback FallbackAnalyser::explain(const JobResult& result, const JobRequest& request) {
  const Measurement& measurement = result.measurements.at(0);
  const std::optional<Chip> own_chip = chip_of(result.machine);
  LaunchRequest launch{.model = result.model.value(),
                       .job = request,
                       .compute_units = measurement.compute_units,
                       .measured = measurement.operations};
  launch.job.chip = own_chip.value_or(request.chip.value_or(default_chip));
  launch.job.os.reset();
  if (const std::optional<OperatingSystem> system = system_of(result.machine)) launch.job.os = *system;

  Fallback fallback = analyse(launch);
  if (!measurement.test_double) note_that_it_loaded(fallback.findings.value());
  fallback.test_double = measurement.test_double;
  fallback.ane_regions = measurement.ane_regions;
  fallback.chip = own_chip;
  fallback.os_build = result.machine.os_build;
  fallback.placement = measurement.placement.value();
  for (const Warning& warning : measurement.warnings) {
    if (warning.code != name_of(WarningCode::test_double)) fallback.notes.push_back(warning.message);
  }
  return fallback;
}

Fallback FallbackAnalyser::analyse(LaunchRequest request) try {
  const std::vector<LocalFile> files = models_.fetch(request.model.id);
  const TemporaryDirectory directory(scratch_);
  request.model_path = models_.lay_out(request.model, directory.path());
  Fallback fallback = inspector_.analyse_fallback(request);
  fallback.model = {.id = request.model.id, .name = request.model.name};
  return fallback;
} catch (const LaunchError& error) {
  throw Error(error.code(), "{}: {}", request.model.name, error.detail_with_stderr());
}

void require_function(const ModelDescription& model, const std::optional<std::string>& function) {
  std::vector<std::string> names;
  std::ranges::transform(model.functions.value_or(std::vector<Signature>{{.name = "main"}}),
                         std::back_inserter(names), &Signature::name);
  if (!function || std::ranges::count(names, *function) > 0) return;
  throw Error(ErrorCode::invalid_input, "The model has no function {:?}. It has: {}.", *function,
              fmt::join(names, ", "));
}

std::vector<Omittable<std::string>> functions_covered(const ModelDescription& model,
                                                      const JobRequest& wanted) {
  if (wanted.function || other_functions_of(model, std::nullopt).empty()) return {wanted.function};
  std::vector<Omittable<std::string>> names;
  for (const Signature& function : model.functions.value()) {
    const auto is_taken = [&](const auto& shape) {
      const auto input = std::ranges::find(function.inputs, shape.first, &Feature::name);
      return input != function.inputs.end() && accepts_shape(*input, shape.second);
    };
    if (std::ranges::all_of(wanted.shapes, is_taken)) names.emplace_back(function.name);
  }
  // The default function then says what is wrong with the shapes.
  if (names.empty()) names.emplace_back();
  return names;
}

}  // namespace aneprof
