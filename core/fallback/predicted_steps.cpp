#include "core/fallback/predicted_steps.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/fallback/cheapest_path.hpp"
#include "core/fallback/support.hpp"

namespace aneprof {
namespace {

Step predict_step(const OpFacts& facts, const OpOrigin& origin, PredictionTarget target) {
  Support support = judge_support(facts, target);
  // The converter keeps some ops, such as lstm, in float32 in a float16 model. A rewrite would use float16.
  if (!support.causes.empty() && support.causes.front() == "unsupported_op" && facts.input("x").was_float16)
    std::erase(support.causes, "float32");
  Step step{.op = {.name = facts.operation->name(),
                   .type = facts.type(),
                   .multiply_adds = multiply_adds(facts),
                   .bytes = bytes_moved(facts)},
            .cost = estimate_cost(facts),
            .obstacles = std::move(support.causes),
            .purpose = facts.purpose,
            .cost_as_a_convolution = cost_as_a_convolution(facts),
            .outlasts_fixes = facts.converts_for_the_app};
  step.goes_with_int32 = !step.outlasts_fixes && step.obstacles == std::vector<std::string>{"int32"};
  if (!origin.module.empty()) step.op.module = origin.module;
  if (origin.is_added_by_converter) step.op.added_by_converter = true;
  if (!facts.stage.empty()) step.op.stage = facts.stage;
  if (support.rule == nullptr) {
    step.obstacles = {"no_evidence"};
  } else {
    step.op.ane_supported = step.obstacles.empty();
    step.op.confidence = support.confidence;
    step.evidence = support.rule->evidence;
  }
  if (support.message) step.op.message = *support.message;
  if (!step.obstacles.empty()) step.op.reason = step.obstacles.front();
  if (step.obstacles.size() > 1)
    step.op.further_causes.emplace(step.obstacles.begin() + 1, step.obstacles.end());
  return step;
}

}  // namespace

std::vector<Step> predict_steps(const std::vector<OpFacts>& ops, const OpOrigins& origins,
                                PredictionTarget target) {
  std::vector<Step> steps;
  steps.reserve(ops.size());
  for (const OpFacts& facts : ops) {
    Step step = predict_step(
        facts, origins.contains(facts.operation) ? origins.at(facts.operation) : OpOrigin(), target);
    if (facts.parent) std::ranges::copy(steps[*facts.parent].obstacles, std::back_inserter(step.obstacles));
    steps.push_back(std::move(step));
  }
  const std::vector<Device> devices = place(steps, [](const std::string& /*code*/) { return false; });
  for (std::size_t index = 0; index < steps.size(); ++index) {
    steps[index].op.device = devices[index];
  }
  return steps;
}

std::vector<Device> place(const std::vector<Step>& steps,
                          const std::function<bool(const std::string&)>& is_fixed) {
  std::vector<PathStep> path;
  path.reserve(steps.size());
  const bool has_convolutions = is_fixed(batch_one_linear_cause);
  for (const Step& step : steps) {
    const Cost cost = has_convolutions ? step.cost_as_a_convolution.value_or(step.cost) : step.cost;
    const bool is_free = std::ranges::all_of(step.obstacles, [&](const std::string& code) {
      return is_fixed(code) && !(step.outlasts_fixes && (code == "int32" || code == "float32"));
    });
    path.push_back({.cpu_ms = cost.cpu, .ane_ms = is_free ? std::optional(cost.ane) : std::nullopt});
  }
  return cheapest_path(path);
}

}  // namespace aneprof
