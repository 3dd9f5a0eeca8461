#include "core/fallback/analysis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "core/check/graph_check.hpp"
#include "core/documents/rewrite.hpp"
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
  Workload work;
  for (const Step& step : steps) {
    const FallbackOperation& op = step.op;
    ++counts[op.device];
    costs[op.device] += cost_as_placed(step);
    fallback.counts.ane_supported += static_cast<int>(op.ane_supported == true);
    for (const std::string& code : op.further_causes.value_or(std::vector<std::string>())) {
      ++fallback.further_causes[code];
    }
    work.multiply_adds += op.multiply_adds.value_or(0);
    work.bytes += op.bytes.value_or(0);
    if (op.device == Device::gpu) fallback.gpu_ops.push_back(op.name);
    if (fallback.segments.empty() || fallback.segments.back().device != op.device)
      fallback.segments.push_back({.device = op.device, .first_op = op.name});
    ++fallback.segments.back().count;
  }
  if (work.bytes > 0) fallback.work = work;
  fallback.counts.total = std::ssize(steps);
  fallback.counts.cpu = static_cast<std::int64_t>(counts[Device::cpu]);
  fallback.counts.gpu = static_cast<std::int64_t>(counts[Device::gpu]);
  fallback.counts.ane = static_cast<std::int64_t>(counts[Device::ane]);
  fallback.device_switches = std::max<std::int64_t>(std::ssize(fallback.segments) - 1, 0);
  fallback.placement = {.source = name_of(fallback.source),
                        .by_count = shares_of(counts).value_or(DeviceShares()),
                        .by_cost = shares_of(costs)};
}

void note_doubts(const std::vector<Step>& steps, Fallback& fallback) {
  if (std::ranges::any_of(steps, [](const Step& step) { return step.op.device == Device::ane; }))
    fallback.notes.emplace_back(
        "An app gets `all` by default, with which Core ML may choose the GPU instead.");
  std::map<std::string, int> doubted;
  for (const Step& step : steps) {
    if (step.op.device == Device::ane && step.op.confidence == Confidence::low) ++doubted[step.op.type];
  }
  if (!doubted.empty())
    fallback.notes.push_back(fmt::format("Placed on the ANE with low confidence: {}.",
                                         fmt::join(std::views::keys(doubted), ", ")));
}

// An app runs on older systems too, so a prediction for the newest says where those differ.
void note_older_systems(const std::vector<OpFacts>& ops, const std::vector<Step>& steps, Chip chip,
                        Fallback& fallback) {
  std::set<std::string> types;
  for (std::size_t index = 0; index < ops.size(); ++index) {
    const auto depends_on_the_system = [&](const SupportRule& rule) {
      return rule.before_ios && std::ranges::count(rule.ops, ops[index].type()) > 0;
    };
    if (steps[index].obstacles.empty() && std::ranges::any_of(support_rules(), depends_on_the_system) &&
        !judge_support(ops[index], {.chip = chip, .ios_version = 0}).causes.empty())
      types.insert(ops[index].type());
  }
  if (!types.empty())
    fallback.notes.push_back(
        fmt::format("Older systems reject {}. --os predicts for one of those.", fmt::join(types, " and ")));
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

Fallback explain_without_rules(const LaunchRequest& request) {
  const PlacingRuntime runtime = runtime_of(request.model.format);
  if (!request.measured)
    throw Error(ErrorCode::unsupported_model, "Our rules are Core ML's, so nothing is predicted for {}. {}",
                runtime.title, runtime.how_to_measure);
  std::vector<Step> steps = measured_steps(*request.measured, request.compute_units, {});
  Fallback fallback{.source = FallbackSource::measured,
                    .engine = std::string(runtime.engine),
                    .function = request.job.function,
                    .compute_units = request.compute_units,
                    .findings = std::vector<CheckFinding>(),
                    .reasons = reasons_as_reported(steps)};
  if (std::vector<std::string> others = other_functions_of(request.model, request.job.function);
      !others.empty()) {
    fallback.function = request.job.function.value_or(request.model.default_function.value_or("main"));
    fallback.other_functions = std::move(others);
  }
  count_and_segment(steps, fallback);
  fallback.operations = operations_of(std::move(steps));
  return fallback;
}

}  // namespace

Fallback analyse_fallback(const LaunchRequest& request) {
  Fallback report;
  analyse_fallback(request, [&](Fallback fallback) { report = std::move(fallback); });
  return report;
}

void analyse_fallback(const LaunchRequest& request, const std::function<void(Fallback)>& deliver) {
  if (has_its_own_runtime(request.model.format)) {
    deliver(explain_without_rules(request));
    return;
  }
  if (!holds_core_ml_ops(request.model.format)) refuse_to_predict(name_of(request.model.format));
  const CoreMlModel model = read_coreml_model(request.model_path, request.model.format);
  const std::optional<std::string> obstacle = unpredictable_type(model);
  if (obstacle && !request.measured) refuse_to_predict(*obstacle);

  const Chip chip = request.job.chip.value_or(default_chip);
  const ModelFlow stages =
      obstacle ? ModelFlow() : flow_of(model, request.job.function, request.input_shapes);
  const OpOrigins origins = find_op_origins(stages, request.model_path);
  const std::vector<OpFacts> ops = list_op_facts(stages);
  std::vector<Step> steps =
      predict_steps(ops, origins, {.chip = chip, .ios_version = ios_version_of(request.job.os)});
  GraphCheck check = check_graph(model, stages, origins, request);
  Fallback fallback{.chip = chip,
                    .os = request.job.os,
                    .function = request.job.function,
                    .findings = std::move(check.findings),
                    .not_checked = std::move(check.not_checked)};
  if (!request.input_shapes.empty()) fallback.shapes = request.input_shapes;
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
  } else if (find_finding(fallback, stops_loading) != nullptr) {
    steps.clear();
  } else {
    note_doubts(steps, fallback);
    if (!request.job.os) note_older_systems(ops, steps, chip, fallback);
  }

  fallback.reasons = find_reasons(steps);
  if (std::vector<ModuleFallback> modules = group_by_module(steps); !modules.empty())
    fallback.modules = std::move(modules);
  count_and_segment(steps, fallback);
  offer_rewrites(fallback, request.model);
  fallback.operations = operations_of(std::move(steps));
  deliver(std::move(fallback));
}

}  // namespace aneprof
