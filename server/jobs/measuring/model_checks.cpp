#include "server/jobs/measuring/model_checks.hpp"

#include <algorithm>

#include "core/gates/check_report.hpp"
#include "core/gates/model_gates.hpp"
#include "server/jobs/measuring/simulation_space.hpp"

namespace aneprof {

JobRequest prediction_for(const JobRequest& request, Chip chip) {
  return {.chip = chip, .os = request.os, .function = request.function, .shapes = request.shapes};
}

std::optional<NotChecked> reason_not_to_simulate(const ModelCheck& check, const ModelDescription& model,
                                                 const JobRequest& request, bool by_default) {
  const auto by_choice = [](std::string why) {
    return NotChecked{.what = FindingKind::numbers, .why = std::move(why), .by_choice = true};
  };
  if (!request.simulate.value_or(by_default))
    return by_choice("The model was not run. `simulate` (--simulate) runs it.");
  if (std::ranges::any_of(check.findings, stops_loading))
    return by_choice("A model that will not load is not run.");
  if (request.simulate || model.size_bytes <= largest_simulated_by_default_bytes) return std::nullopt;
  return NotChecked{.what = FindingKind::numbers,
                    .why = fmt::format("A model of over {} MiB is run only with `simulate` (--simulate), "
                                       "which needs about four times its size in memory.",
                                       largest_simulated_by_default_bytes >> 20)};
}

void simulate(ModelCheck& check, const ModelDescription& model, const JobRequest& request,
              const JobRun& run) {
  for (const Omittable<std::string>& function : functions_covered(model, request)) {
    const SimulationSpace space(run.workspace);
    LaunchRequest launch = space.prepare(model, request);
    launch.job.chip = check.chip;
    launch.job.function = function;
    try {
      Measurement unused;
      LaunchResult result = run.launches.launch(std::move(launch), LaunchKind::simulate, unused);
      add_findings(check, std::move(result.findings),
                   other_functions_of(model, function).empty() ? std::nullopt : function);
      check.samples = check.samples.value_or(0) + result.simulated_samples.value_or(0);
    } catch (const LaunchError& error) {
      check.not_checked.push_back(
          {.what = FindingKind::numbers,
           .why = fmt::format("The {} could not be run. {}",
                              function ? fmt::format("function {:?}", *function) : "model", error.what())});
    }
  }
  settle(check);
}

Omittable<ModelCheck> check_measured_model(const ModelDescription& model, const JobRequest& request,
                                           const std::vector<Measurement>& measurements, const JobRun& run) {
  if (!has_predictable_ops(model) || run.launches.stop()) return std::nullopt;
  JobRequest measured = request;
  if (!other_functions_of(model, std::nullopt).empty())
    measured.function = request.function.value_or(model.default_function.value_or("main"));
  Omittable<ModelCheck> check;
  try_optional_step([&] {
    check = run.fallbacks.check_graph(model, prediction_for(measured, chip_to_predict_for(run)), false);
  });
  if (!check) return check;
  if (std::ranges::any_of(measurements, [](const Measurement& one) {
        return one.engine == coreml_engine_name && !one.test_double && one.predict;
      }))
    note_that_it_loaded(check->findings);
  if (const std::optional<NotChecked> gap = reason_not_to_simulate(*check, model, request, false)) {
    check->not_checked.push_back(*gap);
  } else {
    simulate(*check, model, measured, run);
  }
  settle(*check);
  return check;
}

}  // namespace aneprof
