#include "server/models/fallback_analyser.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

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

}  // namespace

Fallback FallbackAnalyser::predict(const ModelDescription& model, Chip chip,
                                   const std::optional<std::string>& function) {
  require_function(model, function);
  // A report names the default function if the model has several, and is stored under that name.
  const std::optional<std::string> covered = function || other_functions_of(model, function).empty()
                                                 ? function
                                                 : model.default_function.value_or("main");
  Allowance::spend(bytes_of_a_report(model));
  std::optional<Fallback> fallback = store_.find_prediction(model.id, chip, covered);
  if (!fallback) {
    JobRequest wanted{.chip = chip};
    if (function) wanted.function = *function;
    store_.save_prediction(fallback.emplace(analyse({.model = model, .job = wanted})));
  }
  fallback->model.name = model.name;
  return std::move(*fallback);
}

Fallback FallbackAnalyser::explain(const JobResult& result, const JobRequest& request) {
  const Measurement& measurement = result.measurements.at(0);
  const std::optional<Chip> own_chip = chip_of(result.machine);
  LaunchRequest launch{.model = result.model.value(),
                       .job = request,
                       .compute_units = measurement.compute_units,
                       .measured = measurement.operations};
  launch.job.chip = own_chip.value_or(request.chip.value_or(default_chip));

  Fallback fallback = analyse(launch);
  fallback.test_double = measurement.test_double;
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
  throw Error(ErrorCode::invalid_input, "The model has no function {:?}. {}", *function,
              suggest(*function, names));
}

}  // namespace aneprof
