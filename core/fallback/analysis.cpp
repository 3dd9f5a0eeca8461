#include "core/fallback/analysis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "core/fallback/measured_steps.hpp"
#include "core/fallback/predicted_steps.hpp"
#include "core/fallback/reasons.hpp"
#include "core/stats/shares.hpp"

namespace aneprof {
namespace {

// Returns the type of the first stage that has no graph to predict from, if there is such a stage.
std::optional<std::string> unpredictable_type(const CoreMlModel& model) {
  std::optional<std::string> type;
  for_each_stage(model, [&](const CoreMlModel& stage, const std::string& /*name*/) {
    if (!stage.program && !stage.suppression && !type) type = stage.description.type;
  });
  return type;
}

[[noreturn]] void refuse_to_predict(const std::string& type) {
  throw Error(
      ErrorCode::unsupported_model,
      "Fallback is predicted only for ML Programs, and not for a model or stage of type {}. Convert it with "
      "coremltools and convert_to=\"mlprogram\". On a Mac, older Core ML types are measured instead.",
      type);
}

void count_and_segment(const std::vector<Step>& steps, Fallback& fallback) {
  std::map<Device, double> counts;
  std::map<Device, double> costs;
  for (const Step& step : steps) {
    const FallbackOperation& op = step.op;
    ++counts[op.device];
    costs[op.device] += cost_as_placed(step);
    fallback.counts.ane_supported += static_cast<int>(op.ane_supported == true);
    for (const std::string& code : op.further_causes.value_or(std::vector<std::string>())) {
      ++fallback.further_causes[code];
    }
    if (op.device == Device::gpu) fallback.gpu_ops.push_back(op.name);
    if (fallback.segments.empty() || fallback.segments.back().device != op.device)
      fallback.segments.push_back({.device = op.device, .first_op = op.name});
    ++fallback.segments.back().count;
  }
  fallback.counts.total = std::ssize(steps);
  fallback.counts.cpu = static_cast<std::int64_t>(counts[Device::cpu]);
  fallback.counts.gpu = static_cast<std::int64_t>(counts[Device::gpu]);
  fallback.counts.ane = static_cast<std::int64_t>(counts[Device::ane]);
  fallback.device_switches = std::max<std::int64_t>(std::ssize(fallback.segments) - 1, 0);
  fallback.placement = {.source = name_of(fallback.source),
                        .by_count = shares_of(counts).value_or(DeviceShares()),
                        .by_cost = shares_of(costs)};
}

void note_doubts(const std::vector<OpFacts>& ops, const std::vector<Step>& steps, Fallback& fallback) {
  const auto is_flexible = [](const TensorFacts& tensor) {
    return std::ranges::count(tensor.shape, unknown_size) > 0;
  };
  if (std::ranges::any_of(ops,
                          [&](const OpFacts& op) { return std::ranges::any_of(op.outputs, is_flexible); })) {
    fallback.notes.emplace_back(
        "Shapes are flexible, which sometimes keeps a model off the ANE. No rule is known for when.");
  }
  std::map<std::string, int> doubted;
  for (const Step& step : steps) {
    if (step.op.device == Device::ane && step.op.confidence == Confidence::low) ++doubted[step.op.type];
  }
  if (!doubted.empty())
    fallback.notes.push_back(fmt::format("Placed on the ANE with low confidence: {}.",
                                         fmt::join(std::views::keys(doubted), ", ")));
}

std::vector<FallbackOperation> operations_of(std::vector<Step> steps) {
  double total_cost = 0;
  for (const Step& step : steps) {
    total_cost += cost_as_placed(step);
  }
  std::vector<FallbackOperation> operations;
  operations.reserve(steps.size());
  for (Step& step : steps) {
    if (total_cost > 0) step.op.cost_percent = cost_as_placed(step) / total_cost * 100;
    operations.push_back(std::move(step.op));
  }
  return operations;
}

}  // namespace

Fallback analyse_fallback(const LaunchRequest& request) {
  if (!holds_core_ml_ops(request.model.format)) refuse_to_predict(name_of(request.model.format));
  const CoreMlModel model = read_coreml_model(request.model_path, request.model.format);
  const std::optional<std::string> obstacle = unpredictable_type(model);
  if (obstacle && !request.measured) refuse_to_predict(*obstacle);

  const Chip chip = request.job.chip.value_or(default_chip);
  const std::vector<OpFacts> ops =
      obstacle ? std::vector<OpFacts>() : list_op_facts(model, request.job.function);
  std::vector<Step> steps = predict_steps(ops, chip);
  Fallback fallback{.chip = chip, .function = request.job.function};
  if (std::vector<std::string> others = other_functions_of(request.model, request.job.function);
      !others.empty()) {
    fallback.function = request.job.function.value_or(request.model.default_function.value_or("main"));
    fallback.other_functions = std::move(others);
  }
  if (request.measured) {
    fallback.source = FallbackSource::measured;
    fallback.compute_units = request.compute_units;
    steps = measured_steps(*request.measured, request.compute_units, steps);
    if (!obstacle && allows_neural_engine(request.compute_units))
      fallback.agreement = count_agreement(steps, chip);
  } else {
    note_doubts(ops, steps, fallback);
  }

  fallback.reasons = find_reasons(steps);
  count_and_segment(steps, fallback);
  fallback.operations = operations_of(std::move(steps));
  return fallback;
}

}  // namespace aneprof
